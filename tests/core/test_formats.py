"""Markdown and HTML keep the story's structure, and page text stays text in both."""

from html import escape

import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import harvester
from tests.core.pages import URL, page

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def whole(markup):
    return harvester.extract(
        f"<body>{markup}", url=URL, selectors={"body": "body", "title": "nope"}
    )


@pytest.mark.parametrize(
    ("markup", "markdown", "html"),
    [
        (
            '<p>See <a href="../a(1)">the <b>full</b> report</a>, <em>now</em>.</p>',
            "See [the **full** report](https://news.example.com/a%281%29), *now*.",
            '<p>See <a href="https://news.example.com/a(1)">the <strong>full</strong> report</a>, '
            "<em>now</em>.</p>",
        ),
        ("<p>a<b> b </b>c<br>d</p>", "a **b** c  \nd", "<p>a <strong>b</strong> c<br>\nd</p>"),
        ('<p><a href=" JavaScript:go()">Go</a> on</p>', "Go on", "<p>Go on</p>"),
        ("<h3>Next</h3>", "### Next", "<h3>Next</h3>"),
        ("<p>Run <code>a*b</code></p>", "Run `a*b`", "<p>Run <code>a*b</code></p>"),
        ("<pre>a\n  ```</pre>", "````\na\n  ```\n````", "<pre><code>a\n  ```</code></pre>"),
        (
            '<ol start="3"><li>a<ul><li>b</ul><li>c</ol>',
            "3. a\n\n   - b\n4. c",
            '<ol start="3"><li><p>a</p>\n<ul><li>b</li></ul></li>\n<li>c</li></ol>',
        ),
        (
            "<blockquote><p>a<p>b</blockquote>",
            "> a\n>\n> b",
            "<blockquote><p>a</p>\n<p>b</p></blockquote>",
        ),
    ],
)
def test_structure(markup, markdown, html):
    article = whole(markup)
    assert (article.markdown, article.html) == (markdown, html)


def test_columns_stay_in_line():
    article = whole(
        "<table><tr><th>Firm<th>Year<th>Fine<tr><td rowspan=2>A|B<td>2021<td>5"
        "<tr><td>2022<td>7<tr><td>C<td><td>9<tr><td colspan=2>All<td>21</table>"
    )
    assert article.text == "Firm\tYear\tFine\nA|B\t2021\t5\n\t2022\t7\nC\t\t9\nAll\t\t21"
    assert article.markdown.splitlines()[2:4] == ["| A\\|B | 2021 | 5 |", "|  | 2022 | 7 |"]
    assert '<td colspan="2">All</td>' in article.html


def test_the_story_keeps_its_own_pictures_only():
    inside = (
        '<figure><img src="data:," data-src="/p/1.jpg" alt="A [dredger]">'
        "<figcaption>At work.</figcaption></figure>"
        '<img src="/pixel" width="1" height="1"><img src="javascript:go()">'
        '<div class="related"><a href="/s"><img src="/p/2.jpg">Banker held in raid</a></div>'
    )
    article = harvester.extract(page(inside), url=URL)
    pictures = [line for line in article.markdown.splitlines() if line.startswith("!")]
    assert pictures == ["![A \\[dredger\\]](https://news.example.com/p/1.jpg)"]
    assert article.html.count("<img") == 1


SYNTAX = [
    *"*_`[]()<>#|~!\\&-+=:.;\"' 1a",
    "<script>",
    "&amp;",
    "](//x)",
    "```",
    "1. ",
    "---",
    "amp;",
]
TEXTS = st.lists(st.sampled_from(SYNTAX), min_size=1, max_size=6).map("".join).map(escape)
INLINE = ["{}", "{}<br>", "<b>{}</b>", "<i>{}</i>", "<code>{}</code>", '<a href="/x">{}</a>']
BLOCKS = [
    "<p>{}</p>",
    "<h2>{}</h2>",
    "<pre>{}</pre>",
    "<ul><li>{}</ul>",
    "<blockquote>{}</blockquote>",
    "<table><tr><td>a<td>b<tr><td>{}<td>c</table>",
]


def filled(templates, contents):
    return st.builds(str.format, st.sampled_from(templates), contents)


def joined(parts):
    return st.lists(parts, min_size=1, max_size=3).map("".join)


@settings(max_examples=400)
@given(joined(filled(BLOCKS, joined(filled(INLINE, joined(filled(INLINE, TEXTS)))))))
def test_page_text_stays_text(markup):
    article = whole(f"<p>Start</p>{markup}")

    def visible(text):
        return "".join(text.replace(";", "").split())

    for rendered in (article.html, RENDERER.render(article.markdown)):
        root = lxml.html.fragment_fromstring(rendered, create_parent="div")
        assert visible(root.text_content()) == visible(article.text)
        assert not root.xpath("//script | //img | //hr | //@*[starts-with(name(), 'on')]")
        assert set(root.xpath("//@href")) <= {"https://news.example.com/x"}
