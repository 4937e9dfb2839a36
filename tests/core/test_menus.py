"""The site's menus are not read, and nothing of the story goes with them."""

import json

import pytest

import harvester
from harvester.page.page import Page

TITLE = "Harbour board votes to dredge the channel"
PARAGRAPHS = [
    f"The board heard on day {day} that the channel has silted up, and that ferries now wait "
    "for the tide before they can reach the quay."
    for day in range(1, 4)
]
TEXT = "".join(f"<p>{text}</p>" for text in PARAGRAPHS)
STORY = f"<article><h1>{TITLE}</h1>{TEXT}</article>"
ITEMS = "".join(f'<li><a href="/section/{n}">Section {n}</a></li>' for n in range(20))
LINKS = "".join(f'<div><a href="/section/{n}">Section {n}</a></div>' for n in range(20))


@pytest.mark.parametrize(
    "html",
    [
        f"<header>{LINKS}<p>News since 1901</p></header>{STORY}",
        f"<nav>{LINKS}<p>All of our sections</p></nav>{STORY}",
        f"{STORY}<footer>{LINKS}<p>Printed in the harbour</p></footer>",
        f'{STORY}<div class="sidebar"><ul>{ITEMS}</ul></div>',
    ],
    ids=["masthead", "nav with text", "footer", "sidebar"],
)
def test_menus_give_no_blocks(html):
    assert Page(html).tree.texts == [TITLE, *PARAGRAPHS]


@pytest.mark.parametrize("tag", ["nav", "header", "footer", "ul class=menu"])
@pytest.mark.parametrize("story", [STORY, f"<h1>{TITLE}</h1>{TEXT}", f"<h2>{TITLE}</h2>{TEXT}"])
def test_an_unclosed_menu_does_not_take_the_story_with_it(tag, story):
    texts = Page(f"<title>{TITLE}</title><{tag}>{ITEMS}{story}").tree.texts
    assert texts[-4:] == [TITLE, *PARAGRAPHS]


@pytest.mark.parametrize(
    "html",
    [
        f'<article><h1>{TITLE}</h1>{TEXT}<ul class="menu">{ITEMS}</ul></article>',
        f'<h1>{TITLE}</h1><div class="widget post-body">{TEXT}<ul>{ITEMS}</ul></div>',
        f"<main><h1>{TITLE}</h1>{TEXT}<footer>{LINKS}</footer></main>",
    ],
)
def test_a_storys_own_links_are_read(html):
    assert "Section 7" in Page(html).tree.texts


def test_json_ld_in_the_sites_footer_is_read():
    stated = json.dumps({"@type": "NewsArticle", "datePublished": "2024-06-04"})
    html = f'{STORY}<footer>{LINKS}<script type="application/ld+json">{stated}</script></footer>'
    assert str(harvester.extract(html).published) == "2024-06-04"
