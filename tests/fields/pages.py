"""A small news page that each test dresses with the markup it is about."""

import json

import harvester

TITLE = "Regulator fines broker over weak sanctions screening"
PARAGRAPHS = (
    "The regulator has fined a broker two million pounds for failing to screen its customers "
    "against sanctions lists for nineteen months, according to a notice that it issued.",
    "The firm switched off its screening tool during a software migration and did not notice "
    "until a correspondent bank queried a payment to a shipping company.",
    "It agreed to settle at an early stage and so qualified for a discount on the penalty, which "
    "would otherwise have been the largest of the year.",
)
STORY = "".join(f"<p>{text}</p>" for text in PARAGRAPHS)
URL = "https://www.example.com/news/broker-fined"


def meta(name, content):
    return f'<meta property="{name}" content="{content}">'


def linked(*items, **story):
    items = items or [{"@type": "NewsArticle", "headline": TITLE, **story}]
    return "".join(f'<script type="application/ld+json">{json.dumps(x)}</script>' for x in items)


def html(
    below="",
    *,
    head="",
    lang="en",
    title=f"{TITLE} | Harbour Ledger",
    heading=f"<h1>{TITLE}</h1>",
    above="",
    story=STORY,
    end="",
    masthead="",
    outside="",
):
    """`above` and `below` stand by the headline, `end` after the text, the rest outside it."""
    return f"""<!DOCTYPE html><html lang="{lang}"><head><title>{title}</title>{head}</head><body>
    <header>{masthead}<nav><a href="/">Home</a> <a href="/markets">Markets</a></nav></header>
    <main><article>{above}{heading}{below}<div class="article-body">{story}</div>{end}</article>
    </main>{outside}<footer><p>© 2025 Harbour Ledger. All rights reserved.</p></footer>
    </body></html>"""


def read(below="", *, url=URL, fetched_at=None, timezone=None, selectors=None, **parts):
    return harvester.Article.from_html(
        html(below, **parts), url=url, fetched_at=fetched_at, timezone=timezone, selectors=selectors
    )
