"""What is wrong with a site that answers: the signs that its news is being lost."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum

from harvester.crawler.config.site import Site


class Flag(StrEnum):
    SELECTOR = "selector unmatched"
    REJECTED = "all rejected"
    PARTIAL = "read in part"
    GAP = "gap"


# One odd page or link is no sign of anything.
_IN_A_ROW = 3


@dataclass(frozen=True, slots=True)
class Alarm:
    flag: Flag
    subject: str  # the selector or listing, where a site can have several
    problem: str
    wanting: int  # further sightings in a row before it is raised


@dataclass(frozen=True, slots=True)
class Alarms:
    """A site's alarms, and those that are building up."""

    all: tuple[Alarm, ...] = ()

    @classmethod
    def from_json(cls, text: str | None) -> Alarms:
        return cls(tuple(Alarm(Flag(flag), *rest) for flag, *rest in json.loads(text or "[]")))

    def to_json(self) -> str | None:
        rows = [(each.flag, each.subject, each.problem, each.wanting) for each in self.all]
        return json.dumps(rows) if rows else None

    @property
    def raised(self) -> list[Alarm]:
        return [each for each in self.all if not each.wanting]

    def sighted(self, flag: Flag, subject: str, problem: str, *, at_once: bool) -> Alarms:
        for alarm in self.all:
            if (alarm.flag, alarm.subject) == (flag, subject):
                if not alarm.wanting:
                    return self
                again = replace(alarm, problem=problem, wanting=alarm.wanting - 1)
                return Alarms(tuple(again if each is alarm else each for each in self.all))
        return Alarms((*self.all, Alarm(flag, subject, problem, 0 if at_once else _IN_A_ROW - 1)))

    def without(self, flag: Flag, has_ended: Callable[[str], bool]) -> Alarms:
        """Drop a flag's alarms for the subjects that `has_ended` picks."""
        return Alarms(tuple(a for a in self.all if a.flag is not flag or not has_ended(a.subject)))

    def still_for(self, site: Site) -> Alarms:
        """Drop the alarms of selectors that the config no longer has."""
        selectors = {selector_subject(site, name) for name in ("links", *site.selectors)}
        return self.without(Flag.SELECTOR, lambda subject: subject not in selectors)


def selector_subject(site: Site, name: str) -> str:
    return f"the {name} selector {(site.links if name == 'links' else site.selectors.get(name))!r}"
