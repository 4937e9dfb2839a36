"""What a body points to, as absolute http(s) URLs in order, once each."""

from __future__ import annotations

from collections.abc import Iterable

from harvester.formats.blocks import Body
from harvester.plumbing.urls import absolute


def links_of(body: Body) -> tuple[str, ...]:
    marks = (mark for paragraph in body.paragraphs() for mark in paragraph.marks)
    return _resolved((mark.href for mark in marks if mark.tag == "a"), body)


def images_of(body: Body) -> tuple[str, ...]:
    return _resolved((picture.src for picture in body.pictures()), body)


def videos_of(body: Body) -> tuple[str, ...]:
    """Return the players, those of sound included."""
    return _resolved((player.src for player in body.players()), body)


def _resolved(addresses: Iterable[str], body: Body) -> tuple[str, ...]:
    return tuple(dict.fromkeys(url for one in addresses if (url := absolute(one, body.base_url))))
