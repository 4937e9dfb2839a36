"""Recognising a standfirst that is written as a heading."""

from __future__ import annotations

from harvester.page.tree.flow import Flow
from harvester.page.tree.roles import Role
from harvester.page.tree.tags import CODES, HEADING

_SHORTEST, _LONGEST = 40, 500
_REST_OF_A_HEADER = 300  # a byline, a date and a caption
_MOST_HEADLINES = 3


def mark_standfirst(flow: Flow) -> None:
    """Mark a long heading that follows the `<h1>` at once, and has no section to head."""
    for headline in flow.tagged("h1")[:_MOST_HEADLINES]:
        node, box = int(flow.end[headline]), flow.parent[headline]
        if node >= flow.end[box] or not HEADING[flow.tag[node]]:
            continue
        # The parser ends a heading at a <p>, which then follows it.
        after = int(flow.end[node])
        if not flow.ink[node] and after < flow.end[box] and flow.tag[after] == CODES["p"]:
            node = after
        rest = flow.ink_before[flow.closes[box]] - flow.ink_before[flow.closes[node]]
        if _SHORTEST < flow.ink[node] < _LONGEST and rest < _REST_OF_A_HEADER:
            flow.own_roles[node] |= Role.LEAD
