"""Small invented pages: one story, framed in the ways that sites frame stories."""

TITLE = "Port authority suspends dredging contract"
LEAD = (
    "The port authority has suspended its dredging contract after an audit found that "
    "invoices had been paid twice."
)
MIDDLE = (
    "Auditors said the duplicate payments ran for three years, and that nobody had compared "
    "them with the survey reports."
)
LAST = (
    "The contractor denies any wrongdoing and says that it will repay whatever was sent to "
    "it in error."
)
URL = "https://news.example.com/2024/port-contract"

_MENU = "".join(f'<li><a href="/{name}">{name}</a></li>' for name in ("Home", "World", "Sport"))
_POPULAR = (
    '<h3>Popular</h3><ul><li><a href="/1">Rail strike is called off after late talks</a></li>'
    '<li><a href="/2">How to read your new water bill</a></li></ul>'
)
_FOOT = "<p>Published daily by Estuary Newspapers, 4 Quay Street. Write to the editor.</p>"
LAYOUTS = {
    "semantic": f"<header><nav><ul>{_MENU}</ul></nav></header><main><article>{{head}}"
    f'<div class="entry-content">{{story}}</div></article>{{after}}</main>'
    f"<aside>{_POPULAR}</aside><footer>{_FOOT}</footer>",
    "generated-names": f'<div class="x1q"><ul>{_MENU}</ul></div><div class="k7w"><div class="p0z">'
    f'{{head}}<div class="j4v">{{story}}</div>{{after}}</div><div class="m2b">{_POPULAR}</div>'
    f'</div><div class="c9f">{_FOOT}</div>',
    "table": f"<table><tr><td colspan=2><ul>{_MENU}</ul></td></tr><tr><td>{_POPULAR}</td>"
    f"<td>{{head}}{{story}}{{after}}</td></tr><tr><td colspan=2>{_FOOT}</td></tr></table>",
    "bare": "{head}{story}{after}",
}


def page(inside="", *, top="", end="", after="", story=None, head="", layout="semantic"):
    """Return the story, with markup below the headline, inside it, at its end or after it."""
    if story is None:
        story = f"<p>{LEAD}</p><p>{MIDDLE}</p>{inside}<p>{LAST}</p>{end}"
    body = LAYOUTS[layout].format(head=f"<h1>{TITLE}</h1>{top}", story=story, after=after)
    return (
        f'<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">'
        f"<title>{TITLE} | Estuary Post</title>{head}</head><body>{body}</body></html>"
    )
