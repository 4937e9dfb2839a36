import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harvester.page.page import Page
from tests.fields.pages import PARAGRAPHS, STORY, TITLE, html, linked, meta, read

TEXT = "\n\n".join(PARAGRAPHS)
NEXT_DATA = '<script id="__NEXT_DATA__" type="application/json">{}</script>'


def embedded(state, script=NEXT_DATA):
    markup = script.format(json.dumps(state))
    return Page(html(heading="", story="", outside=markup)).metadata.embedded_article


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (STORY, STORY),
        ({"rendered": STORY}, STORY),
        (list(PARAGRAPHS), TEXT),
        (
            [
                {"type": "image", "text": "A caption"},
                *({"type": "paragraph", "text": text} for text in PARAGRAPHS),
            ],
            TEXT,
        ),
        (
            [
                {"_type": "block", "children": [{"text": text[:9]}, {"text": text[9:]}]}
                for text in PARAGRAPHS
            ],
            TEXT,
        ),
    ],
)
def test_the_shapes_of_an_embedded_story(content, expected):
    article = embedded(
        {"props": {"story": {"title": TITLE, "date": "2024-06-04", "body": content}}}
    )
    assert (article.title, article.published, article.content) == (TITLE, "2024-06-04", expected)


def test_state_assigned_in_a_script():
    script = "<script>window.__STATE__ = {}; start();</script>"
    assert embedded({"headline": TITLE, "content": TEXT}, script).content == TEXT


def test_embedded_teasers_are_not_the_story():
    teasers = [{"title": f"Story {n}", "date": "2024-06-04", "body": TEXT} for n in range(3)]
    assert embedded({"latest": teasers}) is None


def test_a_body_for_subscribers_is_not_taken_from_json_ld():
    def body(**marks):
        return Page(html(head=linked(articleBody=TEXT, **marks))).metadata.article_body

    assert body() == TEXT
    assert body(isAccessibleForFree="False") is None
    assert body(hasPart={"isAccessibleForFree": False}) is None


def test_the_pages_own_item_is_chosen_among_teasers():
    teaser = {
        "@type": "NewsArticle",
        "headline": "Ferries",
        "datePublished": "2020-01-01",
        "author": "Sam Roe",
    }
    own = {"@type": "NewsArticle", "headline": TITLE, "datePublished": "2024-06-04"}
    article = read(head=linked(teaser, own))
    assert (article.published, article.authors) == (date(2024, 6, 4), ())


KEYS = st.sampled_from(
    [
        "@id",
        "@graph",
        "@value",
        "name",
        "url",
        "headline",
        "author",
        "datePublished",
        "image",
        "keywords",
        "publisher",
        "description",
        "articleBody",
        "hasPart",
        "mainEntity",
        "inLanguage",
    ]
)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.text(st.characters(), max_size=12)
    | st.just("\ud800\0"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(KEYS, VALUES))
def test_any_json_ld_gives_fields_that_can_be_stored(item):
    article = read(head=linked({"@type": "Article", **item}))
    assert article.title == TITLE
    assert b"\\u0000" not in json.dumps(article.to_dict(), ensure_ascii=False).encode()


WORDS = st.sampled_from(
    [
        "By",
        "and",
        ",",
        "|",
        "-",
        "/",
        ".",
        ":",
        "(",
        ")",
        "4",
        "12",
        "2024",
        "99",
        "June",
        "pm",
        "GMT",
        "+99",
        "Ann",
        "Okoro",
        "기자",
        "年",
        "月",
        "令和",
        "ago",
        "h",
        "<b>",
        "</b>",
        "<br>",
        "<time>",
        "²",
    ]
)


@given(st.lists(WORDS, max_size=12), st.sampled_from(["", " "]))
def test_any_line_by_the_headline_is_survived(words, space):
    line = space.join(words)
    article = read(
        f'<p class="byline date">{line}</p>',
        title=line,
        head=f'<meta name="date" content="{line}"><meta name="author" content="{line}">',
    )
    assert all(name.strip() for name in article.authors)


def test_the_headline_is_not_the_sites_name():
    article = read(head=meta("og:site_name", TITLE) + meta("og:title", TITLE))
    assert (article.title, article.site_name) == (TITLE, "Harbour Ledger")
