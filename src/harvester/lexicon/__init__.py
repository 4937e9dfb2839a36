"""The words and phrases of each language, one file a language. `en.txt` explains every list.

Pages mix languages and declare them wrongly, so a list is that of all languages at once. Nothing
is read or compiled before its first use: call these where the words are needed, not on import.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import cache
from pathlib import Path

_NAME = r"\n(\w+) *:"
_BETWEEN_ENTRIES = r"(?m)^\s*#.*|,(?!\S)|[\n،、，]"
_BARE_GROUP = r"(?<!\\)\((?!\?)"


@cache
def words(name: str) -> frozenset[str]:
    """Return the entries of a plain list."""
    return frozenset().union(*by_language(name).values())


@cache
def by_language(name: str) -> dict[str, list[str]]:
    """Return a list's entries by the code of each language that has the list."""
    split = re.compile(_BETWEEN_ENTRIES).split
    return {
        language: list(filter(None, map(str.strip, split(text))))
        for language, text in _lists()[name].items()
    }


@cache
def pattern(template: str) -> re.Pattern[str]:
    """Compile a regular expression in which `{name}` stands for any entry of that list."""
    return re.compile(re.sub(r"\{([a-z_]+)\}", lambda name: _any_of(words(name[1])), template))


def holds(name: str, text: str) -> bool:
    """Whether `text` holds an entry of a list whose entries are `plain` or `plain + /pattern/`.

    On a long text this is much quicker than a search for all entries at once.
    """
    return bool(holding(name, (text,)))


def holding(name: str, texts: Collection[str]) -> list[str]:
    """Return the texts that `holds` is true of, looking for each word only once."""
    whole = "\n".join(texts)
    # Most entries are in ASCII, and such a search is quickest in a text that is too.
    narrow = whole.encode("ascii", "ignore").decode()
    in_ascii, others = _plain_words(name)
    found = [word for word in in_ascii if word in narrow] if narrow else []
    if len(narrow) < len(whole):
        found += [word for letter, word in others if letter in whole and word in whole]
    if not found:
        return []
    conditions = _conditions(name)
    return [
        text
        for text in texts
        if any(word in text and pattern(conditions[word]).search(text) for word in found)
    ]


@cache
def _plain_words(name: str) -> tuple[list[str], list[tuple[str, str]]]:
    """Return a list's words in ASCII, and the others, each with a letter that is not."""
    plain = _conditions(name)
    return list(filter(str.isascii, plain)), [(max(one), one) for one in plain if not one.isascii()]


@cache
def _conditions(name: str) -> dict[str, str]:
    forms: dict[str, set[str]] = {}
    for entry in words(name):
        word, _, form = entry.partition(" + ")
        forms.setdefault(word, set()).add(form)
    return {word: _any_of(frozenset(choices)) for word, choices in forms.items()}


def _any_of(entries: frozenset[str]) -> str:
    """Put the longest first, so that no entry hides a longer one, whichever file it is in."""
    forms = (
        re.sub(_BARE_GROUP, "(?:", entry[1:-1]) if entry.startswith("/") else re.escape(entry)
        for entry in sorted(entries, key=lambda entry: (-len(entry), entry))
    )
    return "(?:" + "|".join(forms).replace("'", "['’]") + ")" if entries else "(?!)"


@cache
def _lists() -> dict[str, dict[str, str]]:
    """Return the text of each list in each language."""
    lists: dict[str, dict[str, str]] = {}
    for path in sorted(Path(__file__).parent.iterdir(), key=str):
        language, _, suffix = path.name.partition(".")
        if suffix == "txt":
            parts = re.split(_NAME, "\n" + path.read_bytes().decode().removeprefix("\ufeff"))
            for name, text in zip(parts[1::2], parts[2::2], strict=True):
                lists.setdefault(name, {})[language] = text
    return lists
