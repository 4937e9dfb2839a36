import pytest

import harvester
from tests.fields.pages import STORY, TITLE, linked, meta, read


@pytest.mark.parametrize(
    "parts",
    [
        {"masthead": '<h1><a href="/">Harbour Ledger</a></h1>', "heading": f"<h2>{TITLE}</h2>"},
        {"masthead": "<h1>Newsroom</h1>", "heading": f'<div class="x">{TITLE}</div>'},
        {"above": "<h1>Press releases</h1>", "heading": f"<h3>{TITLE}</h3>"},
        {"heading": f'<h1><span class="kicker">Enforcement</span> {TITLE}</h1>'},
        {"heading": f"<h1><span>Live</span>{TITLE}</h1>"},
        {"heading": f'<h1>{TITLE}<a href="#top">¶</a></h1>'},
        {"heading": f"<h1>{TITLE.replace(' over ', '<br>over ')}</h1>"},
        {"heading": f"<h1><span>R</span>{TITLE[1:]}</h1>"},
        {"head": meta("og:title", "You will not believe this fine"), "title": "Broker fined"},
        {"head": meta("og:title", "Harbour Ledger"), "title": "Harbour Ledger"},
        {"head": linked(headline="a penalty imposed by an authority")},
        {"outside": "<aside><h1>Sign up for our weekly bulletin today</h1></aside>"},
        {"masthead": '<div class="cookie-banner"><h1>We value your privacy</h1></div>'},
        {"title": f"{TITLE[:30]}... | Harbour Ledger"},
        {"head": meta("og:site_name", f"{TITLE} | Harbour Ledger")},
        {"heading": f"<h1>{TITLE} | Opinion</h1>"},
        {"title": ""},
        {"title": "Media Centre - Financial Authority", "heading": f"<h3>{TITLE}</h3>"},
        {"title": "Harbour Ledger", "heading": f'<div style="font-weight:bold">{TITLE}</div>'},
    ],
)
def test_the_headline_is_what_a_reader_sees(parts):
    assert read(**parts).title == TITLE


@pytest.mark.parametrize(
    ("document_title", "expected"),
    [
        (f"{TITLE} - Harbour Ledger", TITLE),
        (f"{TITLE} — Harbour Ledger", TITLE),
        (f"Harbour Ledger | {TITLE}", TITLE),
        (f"Harbour Ledger - {TITLE}", TITLE),
        (f"Harbour Ledger :: News :: {TITLE}", TITLE),
        (f"{TITLE} | Markets | Harbour Ledger", TITLE),
        (f"{TITLE} » example.com", TITLE),
        (
            "Broker fined - and it could have been worse",
            "Broker fined - and it could have been worse",
        ),
        ("Anti-fraud unit: 2023-24 in review | Ledger", "Anti-fraud unit: 2023-24 in review"),
        ("警方捣毁一处跨境地下钱庄_社会新闻_临江网", "警方捣毁一处跨境地下钱庄"),
        ("警方捣毁一处跨境地下钱庄-临江网", "警方捣毁一处跨境地下钱庄"),
        ("青波証券に対する行政処分について｜みなと経済新聞", "青波証券に対する行政処分について"),
        (
            "거래소 대표, 자금세탁 혐의로 구속 < 사회 < 기사본문 - 한빛경제",
            "거래소 대표, 자금세탁 혐의로 구속",
        ),
        (
            "Суд арестовал имущество главы таможни — Вестник",
            "Суд арестовал имущество главы таможни",
        ),
        ("AT&amp;amp;T fined over billing | Ledger", "AT&T fined over billing"),
    ],
)
def test_without_a_heading_the_document_title_loses_the_site(document_title, expected):
    assert read(title=document_title, heading="").title == expected


def test_a_headline_keeps_its_own_dash_and_the_sites_name_as_a_subject():
    headline = "Harbour Ledger wins libel case - Court Of Appeal"
    article = read(
        title=f"{headline} - Harbour Ledger",
        heading=f"<h1>{headline}</h1>",
        head=meta("og:site_name", "Harbour Ledger"),
    )
    assert article.title == headline


@pytest.mark.parametrize(
    "markup",
    [
        '<font size="5"><b>{}</b></font><br><br>',
        '<p class="title">{}</p>',
        "<h2>{}</h2>",
        "<h3>{}</h3>",
    ],
)
def test_an_old_table_layout_whose_document_title_is_only_the_site(markup):
    page = f"""<title>Harbour Ledger</title><table><tr><td><a href="/">Home</a></td>
    <td>{markup.format(TITLE)}{STORY}</td></tr></table>"""
    assert harvester.extract(page, url="https://news.example.org/view.php?id=8").title == TITLE


def test_a_page_without_any_title_says_so():
    article = harvester.extract(STORY)
    assert article.title is None
    assert article.evidence["title"]
