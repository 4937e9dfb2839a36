"""An article comes back from its record as it went in."""

import json
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

import harvester
from harvester import Article, InputError
from tests.localsite import PARAGRAPHS, article_page

URL = "https://news.example.com/story"
WRAPPERS = [
    *(f"<{tag}>{{}}</{tag}>" for tag in ("p", "h2", "pre", "blockquote", "b", "em", "code")),
    '<a href="/a?b=1&amp;c=2">{}</a>',
    '<ol start="3"><li>{}</li><li>two</li></ol>',
    '<table><tr><th colspan="2">{}</th></tr><tr><td></td><td>b</td></tr></table>',
    '{}<br>more<img src="/p.jpg" alt="A &quot;picture&quot;">',
]
MARKUP = st.recursive(
    st.text("ab 한<>&\"'\n\t;#", max_size=12).map(escape),
    lambda inner: st.builds(str.format, st.sampled_from(WRAPPERS), st.lists(inner).map("".join)),
    max_leaves=12,
)


@given(MARKUP)
def test_any_body_survives(markup):
    page = f"<html><body><p>Start.</p>{markup}"
    record = harvester.extract(page, url=URL, selectors={"body": "body"}).to_dict()
    assert Article.from_dict(record).to_dict() == record


def test_a_delivered_record_loads():
    article = harvester.extract(article_page("Quay reopens", PARAGRAPHS), url=URL)
    line = json.dumps({"id": "a1", "source": "example", **article.to_dict(), "companies": []})
    loaded = Article.from_dict(json.loads(line))
    assert loaded.to_dict() == article.to_dict()
    assert (loaded.published_at, loaded.page_kind) == (article.published_at, article.page_kind)


def test_a_record_with_some_fields_only():
    loaded = Article.from_dict({"title": "Quay", "text": "One.\n\nTwo.", "language": "cy"})
    assert (loaded.html, loaded.language, loaded.authors) == ("<p>One.</p>\n<p>Two.</p>", "cy", ())


@pytest.mark.parametrize("record", [{"published": "soon"}, {"page_kind": "poem"}, {"tags": 3}])
def test_a_bad_value_is_named(record):
    with pytest.raises(InputError, match=next(iter(record))):
        Article.from_dict(record)
