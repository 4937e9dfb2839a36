"""Text prepared for matching, so that the ways of writing one word come out alike."""

from __future__ import annotations

import re
import unicodedata
from functools import cached_property, lru_cache

# Thai, Lao, Burmese, Khmer, hiragana and Han mark no word edges. Katakana does, where it ends.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff々\u3041-\u309f\u3400-\u9fff\U00020000-\U0003134f"
)
KATAKANA = "ァ-ヺー"
HANGUL = "가-힣"

_UNUSUAL = re.compile(f"[^ -~\nà-žА-я‘-”{HANGUL}一-鿿ぁ-ゖ{KATAKANA}]+")
_SET_APART = re.compile(f"[&+#{KATAKANA}{UNSPACED}]")
_RUN = re.compile(f"([&+#]|[{KATAKANA}]+|[{UNSPACED}]+)")
_SPACES = re.compile("  +")
_RESPELT = {
    **str.maketrans({"ß": "ss", "ё": "е", "Ё": "Е", "أ": "ا", "إ": "ا", "آ": "ا"}),
    **dict.fromkeys(map(ord, "\t™℠・･\u200c"), " "),
    # A carriage return, Arabic's stretching stroke, Arabic and Hebrew vowels, emoji selectors.
    **dict.fromkeys([0x0D, 0x640, *range(0x64B, 0x653), *range(0x5B0, 0x5BE), 0xFE0E, 0xFE0F], ""),
}
_FINNISH = ("ssä ", "stä ", "llä ", "ttä ", " myös", " mutta ", " mukaan", " yhtiö", " euroa")
_UNDECOMPOSED = dict(zip("øłđıæ", "oldia", strict=True))


def plain(text: str) -> str:
    """Return text without width variants or invisible characters, keeping case and accents.

    Spaces go around `&`, `+` and `#`, and wherever a script without spaces begins or ends.
    """
    text = unicodedata.normalize("NFC", _UNUSUAL.sub(lambda run: _usual(run[0]), text))
    if _SET_APART.search(text):
        text = " ".join(_RUN.split(text))
    return _SPACES.sub(" ", text) if "  " in text else text


def fold(text: str) -> str:
    """Drop the case and accents of plain text and blank its punctuation, keeping its length."""
    return text.translate(_FOLDED)


class Text:
    """An article's parts as one plain and one folded string, blank at either end."""

    def __init__(self, *parts: str | None, language: str | None = None) -> None:
        self.plain = plain("\n\n".join(["", *filter(None, parts), ""]))
        self.folded = fold(self.plain)
        self._language = language or ""

    @cached_property
    def is_finnish(self) -> bool:
        """Go by the declared language or a telltale word; a detector would be too slow."""
        return self._language[:2] == "fi" or any(word in self.plain for word in _FINNISH)


@lru_cache(maxsize=4096)
def _usual(run: str) -> str:
    visible = (c for c in run.translate(_RESPELT) if unicodedata.category(c) not in ("Cf", "Cs"))
    return unicodedata.normalize("NFKC", "".join(visible))


class _Folded(dict[int, str]):
    """A table for `str.translate`, filled in as characters turn up."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        if unicodedata.category(char)[0] not in "LMN" and char not in "&+#":
            char = " "
        elif unicodedata.name(char, "").startswith(("LATIN", "GREEK", "FULLWIDTH")):
            char = unicodedata.normalize("NFKD", char)[0]
        char = char.casefold()[0]
        self[code] = _UNDECOMPOSED.get(char, char)
        return self[code]


_FOLDED = _Folded()
