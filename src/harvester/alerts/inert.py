"""Making an article's words harmless in any chat service's markup.

Services differ in what they read as markup and in how it is escaped, and Apprise escapes it for
only some. So a sign that could act is swapped for one like it, or parted from what follows.
"""

from __future__ import annotations

import re
from urllib.parse import quote

_PART = "\u200b"  # a space of no width
_LOOK_ALIKES = str.maketrans("<>*_`~\\", "＜＞∗＿ˋ∼＼")
_ACTS_WITH_NEXT = re.compile(
    r"[@#](?=\S)"  # a mention or a channel
    r"|\](?= ?[(\[:])"  # a link or an image
    r"|&(?=#?\w+;)|:(?=[a-z+-][\w+-]*:)"  # an entity or an emoji
    r"|\|(?=\|)|\{(?=\{)|\$(?=\$)"  # a spoiler, a card's function or a formula
)
_STARTS_BLOCK = re.compile(r"^(?=[-+=#|]|\d+[.)] )")
_ACTS_IN_LINK = re.compile(r"""[\s@<>*`\\|\[\]{}"]|__+|~~+""")


def inert_line(line: str) -> str:
    parted = _ACTS_WITH_NEXT.sub(rf"\g<0>{_PART}", line)
    return _STARTS_BLOCK.sub(_PART, parted).translate(_LOOK_ALIKES)


def inert_link(url: str) -> str:
    return _ACTS_IN_LINK.sub(lambda signs: quote(signs[0]).translate({95: "%5F", 126: "%7E"}), url)
