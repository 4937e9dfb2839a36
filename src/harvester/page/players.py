"""Reading the address of an embedded video or recording, and telling it from other frames."""

from __future__ import annotations

import re
from urllib.parse import unquote

from harvester.page.parsing import Element
from harvester.page.pictures import is_tiny
from harvester.page.tree.tags import tag_set

PLAYER = tag_set(
    "iframe video audio embed lite-youtube lite-vimeo amp-youtube amp-iframe amp-video"
)
_YOUTUBE = "https://www.youtube.com/embed/"
_BY_ID = {
    "lite-youtube": _YOUTUBE,
    "amp-youtube": _YOUTUBE,
    "lite-vimeo": "https://player.vimeo.com/video/",
}
# Lazy loaders and consent tools each have a name of their own for the address.
_ADDRESS = re.compile(r"(?:src|url|original)(?:$|[-_])")
_NOT_THE_ADDRESS = re.compile("thumb|poster|image|placeholder|card")
_PLAYS = re.compile(
    r"video|player|audio|podcast|youtu\.?be|vimeo|dailymotion|twitch\.tv|tiktok|rumble|rutube"
    r"|bilibili|youku|v\.qq\.com|aparat|streamable|wistia|brightcove|kaltura|loom\.com|ted\.com/talks"
    r"|spotify|soundcloud|mixcloud|bandcamp|acast|libsyn|megaphone|omny\.fm|buzzsprout|anchor\.fm"
    r"|[/.]tv[./]|\.(?:mp[34]|m4a|m3u8|webm|ogg)$",
    re.IGNORECASE,
)
_NEVER_PLAYS = re.compile(
    r"(?<![a-z])(?:ads?|adserver|adverts?|vast|sync|pixel|subscribe_embed|live_chat|badge|follow)"
    r"(?![a-z\d])|doubleclick|syndication|imasdk|/maps|datawrapper|flourish"
)
_PASSED_ON = re.compile(r"embedly\.com/.*?[?&]src=([^&]+)")


def player_source(element: Element) -> str | None:
    """Return the address as written, or `None` for a frame that plays nothing."""
    if prefix := _BY_ID.get(str(element.tag)):
        name = element.get("videoid") or element.get("data-videoid")
        return prefix + name if name else None
    if element.tag in ("video", "audio", "amp-video"):
        return next(filter(None, map(_address, (element, *element.iter("source")))), None)
    if not (address := _address(element)):
        return None
    if inner := _PASSED_ON.match(address, max(address.find("embedly.com"), 0)):
        address = unquote(inner[1])
    place = address[:500].partition("?")[0]
    if _NEVER_PLAYS.search(place) or is_tiny(element, 10):
        return None
    # An unknown service shows by what its frame asks to be allowed.
    may_play = "autoplay" in element.get("allow", "") or "picture-in" in element.get("allow", "")
    return address if may_play or _PLAYS.search(place) else None


def _address(element: Element) -> str | None:
    names = [name for name in map(str, element.keys()) if name != "src" and _ADDRESS.search(name)]
    for name in (*names, "src"):
        value = element.get(name, "").strip()
        is_address = "/" in value or (name == "src" and "." in value)
        if (
            is_address
            and not value.startswith(("data:", "blob:"))
            and not _NOT_THE_ADDRESS.search(name)
        ):
            return value
    return None
