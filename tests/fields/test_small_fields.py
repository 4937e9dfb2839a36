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
