from datetime import UTC, date, datetime

import pytest

from tests.fields.pages import TITLE, read

DAY = date(2024, 6, 4)


@pytest.mark.parametrize(
    ("field", "markup", "expected"),
    [
        ("title", '<div id="x">Two<br>lines <script>no()</script></div>', "Two lines"),
        ("summary", '<meta id="x" content="A summary">', "A summary"),
        ("site_name", '<img id="x" alt="The Ledger" src="l.png">', "The Ledger"),
        ("published", '<time id="x" datetime="2024-06-04">Tuesday</time>', DAY),
        ("published", '<p id="x">On <time datetime="2024-06-04">Tuesday</time></p>', DAY),
        ("published", '<meta id="x" content="1717495200">', DAY),
        ("published", '<p id="x">Опубликовано 4 июня 2024</p>', DAY),
        ("published", '<p id="x">4 Jun 24</p>', DAY),
        ("published", '<p id="x">Updated 9 June 2024, published 4 June 2024</p>', DAY),
        ("published", '<p id="x">6 days ago</p>', DAY),
        ("modified", '<p id="x">1 May 2024, updated 4 June 2024</p>', DAY),
        ("authors", '<p id="x">By Ann Okoro and Sam Roe</p>', ("Ann Okoro", "Sam Roe")),
        ("authors", '<p id="x"><a>Ann Okoro</a><a>Sam Roe</a></p>', ("Ann Okoro", "Sam Roe")),
        ("authors", '<b id="x">Ann Okoro</b><b id="x">admin</b>', ("Ann Okoro", "admin")),
        ("tags", '<p id="x">Tags: <a>Fraud</a><a>Banks, US</a></p>', ("Fraud", "Banks, US")),
        ("tags", '<meta id="x" content="C, C++, Banks">', ("C", "C++", "Banks")),
        (
            "image",
            '<figure id="x"><img data-src="/a.jpg"></figure>',
            "https://www.example.com/a.jpg",
        ),
        ("canonical_url", '<a id="x" href="/a">Permalink</a>', "https://www.example.com/a"),
        ("language", '<p id="x" lang="pt-BR">Olá</p>', "pt"),
    ],
)
def test_a_selector_reads_the_value_that_its_element_holds(field, markup, expected):
    article = read(
        outside=markup, selectors={field: "#x"}, fetched_at=datetime(2024, 6, 10, 9, tzinfo=UTC)
    )
    assert getattr(article, field) == expected
    assert article.evidence[field].startswith("selector")


def test_an_attribute_keeps_its_time_and_zone():
    article = read(
        '<i data-t="2024-06-04T08:35+11:00"></i>', selectors={"published": "//i/@data-t"}
    )
    assert article.published_at.isoformat() == "2024-06-04T08:35:00+11:00"


@pytest.mark.parametrize("text", ["No date here", "June 2024", "Room 12, floor 3", "10:15"])
def test_a_match_that_is_no_date_falls_back(text):
    article = read(f'<p id="x">{text}</p>', selectors={"published": "#x", "title": "#missing"})
    assert (article.published, article.title) == (None, TITLE)
    assert "fell back" in article.evidence["published"]
