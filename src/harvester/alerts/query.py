"""Whether an article answers a query, and by which companies and terms."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from harvester.alerts.phrases import Finder
from harvester.alerts.syntax import And, Listed, LookUp, Node, Not, Or, Term, parse
from harvester.alerts.text import Text

if TYPE_CHECKING:
    from harvester.crawler.records import Record

_ALWAYS = ""  # a key that every article has


class Match(NamedTuple):
    """What made an article match. Both are empty if it matched only by lacking something."""

    companies: tuple[str, ...]
    terms: tuple[str, ...]


class Query:
    """A query, or QueryError. Pass `Watchlist.look_up` if there is a watchlist."""

    def __init__(self, text: str, look_up: LookUp | None = None) -> None:
        self.text = text
        self.tree = parse(text, look_up)

    def match(self, record: Record) -> Match | None:
        """Go by the record's title, summary and text, and by its `companies`."""
        return self._alone.match(record).get(0)

    @cached_property
    def _alone(self) -> Matcher:
        return Matcher([self.tree])


class Matcher:
    """Many queries' trees, answered in one pass over an article."""

    def __init__(self, trees: Iterable[Node]) -> None:
        self._trees = list(trees)
        terms = {leaf for tree in self._trees for leaf in leaves(tree) if isinstance(leaf, Term)}
        # Leaves go by keys, since a string is far quicker to hash.
        self._finder = Finder((term.keyword, _key(term)) for term in terms)
        self._woken: dict[str, list[int]] = defaultdict(list)
        for number, tree in enumerate(self._trees):
            for key in _triggers(tree):
                self._woken[key].append(number)
        self._sure = {
            number: Match((), (str(tree),))
            for number, tree in enumerate(self._trees)
            if isinstance(tree, Term)
        }

    def match(self, record: Record) -> dict[int, Match]:
        """Return the positions of the trees that an article answers."""
        keys = [_ALWAYS, *(_key(Listed(name)) for name in record.companies)]
        if record.companies:
            keys.append(_key(Listed()))
        found = dict.fromkeys(keys + [hit.owner for hit in self._finder.find(text_of(record))])
        matches = {}
        for number in dict.fromkeys(n for key in found for n in self._woken.get(key, ())):
            if number in self._sure:
                matches[number] = self._sure[number]
            elif (reasons := _reasons(self._trees[number], found, record.companies)) is not None:
                once = dict.fromkeys(reasons)
                matches[number] = Match(
                    tuple(each for each in once if isinstance(each, str)),
                    tuple(str(each) for each in once if isinstance(each, Term)),
                )
        return matches


def parts_of(record: Record) -> Iterator[str | None]:
    """Return what is searched of an article."""
    return map(record.fields.get, ("title", "summary", "text"))


def text_of(record: Record) -> Text:
    return Text(*parts_of(record), language=record.fields.get("declared_language"))


def leaves(tree: Node) -> Iterator[Term | Listed]:
    """Yield the terms and companies that a query names."""
    if isinstance(tree, Term | Listed):
        yield tree
    else:
        for part in [tree.part] if isinstance(tree, Not) else tree.parts:
            yield from leaves(part)


def _key(leaf: Term | Listed) -> str:
    if isinstance(leaf, Listed):
        return "@" + (leaf.name or "")
    return ("*" if leaf.is_prefix else "=") + leaf.words


def _triggers(tree: Node) -> set[str]:
    """Return keys of which an article needs one to match, so that most trees are never tried."""
    match tree:
        case Not():
            return {_ALWAYS}
        case Or(parts):
            return set().union(*map(_triggers, parts))
        case And(parts):
            choices = map(_triggers, parts)
            return min(choices, key=lambda keys: (_ALWAYS in keys, "@" in keys, len(keys)))
    return {_key(tree)}


def _reasons(
    tree: Node, found: Collection[str], companies: Sequence[str]
) -> Sequence[Term | str] | None:
    """Return the terms and company names by which a tree holds, or None if it does not."""
    if isinstance(tree, Term):
        return [tree] if _key(tree) in found else None
    if isinstance(tree, Listed):
        return [name for name in companies if tree.name in (name, None)] or None
    if isinstance(tree, Not):
        return [] if _reasons(tree.part, found, companies) is None else None
    held = []
    for part in tree.parts:
        if (reasons := _reasons(part, found, companies)) is not None:
            held.append(reasons)
        elif isinstance(tree, And):
            return None
    return [reason for reasons in held for reason in reasons] if held else None
