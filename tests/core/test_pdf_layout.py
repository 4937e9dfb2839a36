from datetime import date
from itertools import chain, zip_longest

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import harvester
from tests.localsite import PARAGRAPHS
from tests.pdfs import TITLE, heading, lines, notice, pdf, text, wrapped

STORY = "\n\n".join(PARAGRAPHS)
PROSE = lines(wrapped(PARAGRAPHS))
LONG = " ".join(f"word{'abcdefg'[n % 7] * (n % 5)}" for n in range(150)) + "."


def read(*pages, **options):
    return harvester.extract(pdf(*pages, **options))


def test_a_notice_gives_the_fields_of_an_article():
    article = harvester.extract(notice())
    assert (article.title, article.published, article.text) == (TITLE, date(2024, 3, 5), STORY)
    assert article.summary.startswith(PARAGRAPHS[0][:60])
    assert (article.language, article.is_article) == ("en", True)


@pytest.mark.parametrize(
    "drawn",
    [
        lambda head, left, right: head + left + right,
        lambda head, left, right: right + left + head,
        lambda head, left, right: [*head, *chain(*zip_longest(left, right, fillvalue=b""))],
    ],
    ids=["in order", "backwards", "row by row"],
)
@pytest.mark.parametrize("offset", [0, 6])
def test_two_columns_are_read_in_turn(drawn, offset):
    rows = wrapped([LONG], 36)
    left, right = lines(rows[:20]), lines(rows[20:], x=310, y=160 + offset)
    assert read(drawn(heading(), left, right)).text == LONG


def test_a_tables_rows_stay_whole():
    rows = [(f"Vessels berthed at the quay, week {n}", f"{n}1,200 {n}4.5 {n}7") for n in range(8)]
    cells = zip(lines([a for a, _ in rows]), lines([b for _, b in rows], x=400), strict=True)
    assert read([*heading(), *chain(*cells)]).text.split("\n\n") == list(map(" ".join, rows))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(width=st.integers(40, 78), per_page=st.integers(4, 12))
def test_a_paragraph_runs_over_pages_without_their_margins(width, per_page):
    rows = wrapped([LONG], width)
    pages = [
        [
            text(f"Decision 12/2024, sheet {n // per_page + 7}", y=770),
            text("Port of Brix", y=70),
            *lines(rows[n : n + per_page]),
        ]
        for n in range(0, len(rows), per_page)
    ]
    pages[0] += heading()
    assert read(*pages).text == LONG


@pytest.mark.parametrize("foot", ["1", "- 1 -", "Page 1 of 1", "Seite 1 von 1", "iv"])
def test_a_single_page_loses_its_number(foot):
    assert read([*heading(), *PROSE, text(foot, y=780)]).text == STORY


def test_a_footnote_is_kept_and_does_not_cut_the_paragraph():
    rows, note = wrapped([LONG]), "1 See the decision of last year."
    first = [*heading(), *lines(rows[:8]), text(note, y=790, size=8)]
    assert read(first, lines(rows[8:])).text == f"{LONG}\n\n{note}"


def test_indents_part_paragraphs():
    rows = [row for one in PARAGRAPHS for row in wrapped(["___" + one], 60)]
    drawn = [
        text(row.lstrip("_"), 60 + 6 * row.count("_"), 160 + 13 * n) for n, row in enumerate(rows)
    ]
    assert read([*heading(), *drawn]).text == STORY


def test_headings_are_kept():
    drawn = [text("Findings", y=400, size=13, bold=True), text("The fine", y=430, bold=True)]
    article = read([*heading(), *PROSE, *drawn, *lines(wrapped([LONG]), y=450)])
    assert article.markdown.endswith(f"## Findings\n\n### The fine\n\n{LONG}")


@pytest.mark.parametrize(
    ("end", "start", "joined"),
    [
        ("investi-", "gation", "investigation"),
        ("well-", "known", "well-known"),
        ("Franco-", "German", "Franco-German"),
        ("EU-", "wide", "EU-wide"),
        ("2023-", "24", "2023-24"),
        ("deep-", "sea", "deep-sea"),
        ("pre-", "and post-war", "pre- and post-war"),
    ],
)
def test_a_broken_word_is_rejoined_and_a_real_hyphen_kept(end, start, joined):
    before, after = "The deep-sea berth was closed for months over the", "matter, the board said."
    article = read([*heading(), *lines([f"{before} {end}", f"{start} {after}"])])
    assert article.text == f"{before} {joined} {after}"


def test_the_title_is_not_the_letterhead():
    top = [text("Brix Port Authority", y=60, size=22), text("PRESS RELEASE", y=85, size=18)]
    title = [text("Harbour board fines", y=125, size=14), text("Brix Shipping", y=142, size=14)]
    article = read([*top, text("5 March 2024", y=105), *title, *lines(wrapped(PARAGRAPHS), y=180)])
    assert (article.title, article.published, article.text) == (TITLE, date(2024, 3, 5), STORY)


def test_whom_a_letter_is_to_is_kept():
    address = lines(["Ms A. Vos", "Brix Shipping", "4 Quay Street", "Brix"], y=80)
    assert "Ms A. Vos" in read([*address, text(TITLE, y=140, bold=True), *PROSE]).text


def test_the_files_own_title_stands_in_unless_it_is_a_file_name():
    assert read(PROSE, title="Decision on the quay").title == "Decision on the quay"
    article = read(PROSE)
    assert (article.title, article.published, article.text) == (None, None, STORY)


def test_a_date_that_is_not_the_notices_stays_in_the_text():
    article = read([*heading(dateline="Deadline: 9 May 2024"), *PROSE])
    assert (article.published, article.text) == (None, f"Deadline: 9 May 2024\n\n{STORY}")


def test_a_date_in_a_recital_is_not_the_notices():
    recital = "WHEREAS no objection was received after the notice of 7 June 2023;"
    assert (
        harvester.extract(pdf([heading()[0], *lines(wrapped([*PARAGRAPHS, recital]))])).published
        is None
    )


def test_a_turned_page_is_read_and_a_stamp_on_its_side_is_not():
    rows = enumerate(wrapped(PARAGRAPHS))
    turned = [text(row, 100 + 13 * n, 700, turned=True) for n, row in rows if row]
    assert read([*turned, text("Received by the registry")], entries=b"/Rotate 90").text == STORY


def test_chinese_lines_are_joined_without_spaces():
    story = "港务局今天宣布，北码头经过两年维修后将于下月重新开放，届时每周可停靠三十艘货轮。" * 2
    drawn = lines([story[n : n + 30] for n in range(0, len(story), 30)])
    article = read([*heading("北码头下月重新开放", "2024年3月5日"), *drawn])
    assert (article.title, article.text) == ("北码头下月重新开放", story)
    assert article.published == date(2024, 3, 5)


def test_hebrew_comes_out_as_typed():
    shown = ".םויה לקש 3.5 לש סנק Brix Shipping לע ליטה (חקפמה) למנה"
    assert read([text(shown)]).text == "הנמל (המפקח) הטיל על Brix Shipping קנס של 3.5 שקל היום."


def test_markup_in_a_pdf_stays_text():
    words = "<script>alert(1)</script> is what the <b>form</b> was sent & what it kept."
    article = harvester.extract(notice(paragraphs=[words]))
    assert article.text == words
    assert "<script" not in article.html


def test_selectors_and_own_extractors_apply():
    own = harvester.Extractors(title=lambda page: "Mine")
    article = harvester.extract(notice(), extractors=own, selectors={"body": "p:last-child"})
    assert (article.title, article.text) == ("Mine", PARAGRAPHS[-1])


def test_numbered_headings_at_the_top_of_pages_are_no_running_heads():
    pages = [
        [text(f"Annex {n}", y=80, bold=True), *lines(wrapped([PARAGRAPHS[n]]))] for n in (1, 2)
    ]
    assert "## Annex 1" in read([*heading(), *PROSE], *pages).markdown


def test_a_company_above_the_title_stays_in_the_text():
    article = read([text("Brix Shipping plc", y=75, size=20), *heading("Director resigns"), *PROSE])
    assert (article.title, article.text) == ("Director resigns", f"Brix Shipping plc\n\n{STORY}")


def test_a_letters_subject_is_its_title():
    top = [text("Vos & Partners", y=70, size=20), text("Dear Ms Jansen,", y=110)]
    assert read([*top, text(TITLE, y=135, bold=True), *PROSE]).title == TITLE


def test_numbers_that_were_drawn_last_open_their_items():
    items = lines(["failed to check;", "kept no records."], x=80, y=400)
    article = read([*heading(), *PROSE, *items, *lines(["a)", "b)"], y=400)])
    assert article.text == f"{STORY}\n\na) failed to check;\n\nb) kept no records."
