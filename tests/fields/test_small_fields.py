import pytest

from tests.fields.pages import TITLE, URL, linked, meta, read

PICTURE = "https://www.example.com/media/office.jpg"
LOGO = meta("og:image", "/static/logo.png")


@pytest.mark.parametrize(
    "parts",
    [
        {"head": meta("og:image", "/media/office.jpg")},
        {"head": meta("twitter:image", "//www.example.com/media/office.jpg")},
        {"head": LOGO + linked(image=[{"@type": "ImageObject", "url": PICTURE}])},
        {
            "head": LOGO,
            "below": '<figure><img src="data:," data-src="../media/office.jpg"></figure>',
        },
        {"above": '<img src="/media/office.jpg">'},
        {"below": '<p class="author"><img src="/ann.jpg">Ann</p><img src="/media/office.jpg">'},
    ],
)
def test_the_lead_picture(parts):
    assert read(**parts).image == PICTURE


@pytest.mark.parametrize(
    "parts",
    [
        {"head": LOGO},
        {"head": meta("og:image", "javascript:alert(1)")},
        {"below": '<img src="/t.gif" width="1" height="1">'},
        {"masthead": '<img src="/brand.png">', "outside": '<aside><img src="/advert.jpg"></aside>'},
    ],
)
def test_a_logo_or_an_advert_is_no_lead_picture(parts):
    assert read(**parts).image is None


@pytest.mark.parametrize(
    "parts",
    [
        {"head": meta("article:tag", "Sanctions") + meta("article:tag", "Brokers")},
        {"head": linked(keywords=["Sanctions", "section:markets", "Brokers", "sanctions"])},
        {"head": meta("keywords", "Sanctions, Brokers, example.com,")},
        {"head": meta("keywords", "Sanctions，Brokers")},
        {
            "head": meta("keywords", "news, latest news"),
            "end": '<p><a rel="tag" href="/s">#Sanctions</a> <a href="/tag/b">Brokers</a></p>',
            "outside": '<aside><a rel="tag" href="/tag/f">Ferries</a></aside>',
        },
    ],
)
def test_tags(parts):
    assert read(**parts).tags == ("Sanctions", "Brokers")


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({"head": meta("og:site_name", "The Ledger - news from the whole coast")}, "The Ledger"),
        ({"head": linked(publisher={"name": "The Ledger"})}, "The Ledger"),
        ({}, "Harbour Ledger"),
        ({"title": f"Harbour Ledger » {TITLE}"}, "Harbour Ledger"),
        ({"title": TITLE}, None),
    ],
)
def test_the_sites_name(parts, expected):
    assert read(**parts).site_name == expected


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ('<link rel="canonical" href="/news/broker-fined">', URL),
        ('<link rel="canonical" href="https://www.example.com/">' + meta("og:url", URL), URL),
        ('<link rel="canonical" href="javascript:void(0)">', None),
        ("", None),
    ],
)
def test_the_canonical_address(head, expected):
    assert read(head=head, url=f"{URL}?utm_source=feed").canonical_url == expected


@pytest.mark.parametrize(
    "ids",
    [
        "3f2b8c1e-7a4d-4e9b-b1c6-0d5e8f7a2c43",
        "story-3F2B8C1E-7A4D-4E9B-B1C6-0D5E8F7A2C43",
        "5d41402abc4b2a76b9719d911017c592",
        "6Kq2xVb9TzR4mWc8LpY3",
        "topic_4815162",
        "locale: US, displayType: standard, content-type: Feature",
    ],
)
def test_machine_ids_are_no_tags(ids):
    tags = ("COVID-19", "G20", "Boeing 737-800", "2024", "Directive 2015/849", "dune: part two")
    kept = tags[:-1] if ": " in ids else tags
    assert read(head=meta("keywords", ", ".join([ids, *kept]))).tags == kept


def test_a_german_topic_link_is_a_tag_and_a_button_that_shares_one_is_not():
    share = '<a href="https://social.example/share?u=https://www.example.com/thema/x">Teilen</a>'
    assert read(end=f'<p><a href="/thema/banken">Banken</a> {share}</p>').tags == ("Banken",)
