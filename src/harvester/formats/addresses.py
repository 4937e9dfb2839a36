"""What a body points to, as absolute http(s) URLs in order, once each."""

from __future__ import annotations

from typing import NamedTuple

from harvester.formats.blocks import Block, Body, Group, Paragraph, Picture
from harvester.plumbing.urls import absolute

_Lists = tuple[list[str], list[str], list[str]]


class Addresses(NamedTuple):
    links: tuple[str, ...]
    images: tuple[str, ...]
    videos: tuple[str, ...]  # the players, those of sound included


def addresses_of(body: Body) -> Addresses:
    written: _Lists = ([], [], [])
    _collect(body.blocks, written)
    return Addresses(*[_resolved(addresses, body.base_url) for addresses in written])


def _collect(blocks: tuple[Block, ...], written: _Lists) -> None:
    links, images, videos = written
    for block in blocks:
        if isinstance(block, Paragraph):
            if block.marks:
                links += [mark.href for mark in block.marks if mark.tag == "a"]
        elif isinstance(block, Group):
            _collect(block.children, written)
        else:
            (images if isinstance(block, Picture) else videos).append(block.src)


def _resolved(addresses: list[str], base_url: str | None) -> tuple[str, ...]:
    urls = [absolute(one, base_url) for one in dict.fromkeys(addresses)]
    return tuple(dict.fromkeys(filter(None, urls)))
