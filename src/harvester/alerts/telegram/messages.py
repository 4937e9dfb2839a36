"""What the bot's messages say. They are sent without a parse mode, so all of it stays text."""

from __future__ import annotations

from collections.abc import Iterable

from harvester.crawler.records import Record

MAX_LENGTH = 4096


def alert(record: Record, terms: Iterable[str]) -> str:
    """Return the message about an article, shortened to fit around its link."""
    link = record.fields.get("url") or record.fields.get("canonical_url") or ""
    title = _clip(record.fields.get("title") or record.source, 500)
    facts = [_clip(f"Matched: {', '.join(terms)}", 300)]
    if record.companies:
        facts.insert(0, _clip(f"Companies: {', '.join(record.companies)}", 1000))
    if _length(link) > MAX_LENGTH - 100:
        link = f"The link to {record.source} is too long for Telegram."
    room = MAX_LENGTH - _length(link) - 1
    summary_room = room - _length("\n\n\n".join([title, *facts])) - 4
    summary = _clip(record.fields.get("summary") or "", summary_room)
    body = "\n\n".join(filter(None, [title, summary, "\n".join(facts)]))
    return f"{_clip(body, room)}\n{link}".strip()


def split(text: str) -> list[str]:
    """Break a reply between lines into messages that fit."""
    parts = [""]
    for line in text.split("\n"):
        line = _clip(line, MAX_LENGTH - 1) + "\n"
        if _length(parts[-1] + line) > MAX_LENGTH:
            parts.append("")
        parts[-1] += line
    return list(filter(None, map(str.strip, parts)))


def _length(text: str) -> int:
    """Count in UTF-16 units, the stricter reading of the limit, where an emoji is two."""
    return len(text.encode("utf-16-le", "ignore")) // 2


def _clip(text: str, room: int) -> str:
    if _length(text) <= room:
        return text
    kept = text.encode("utf-16-le", "ignore")[: 2 * (room - 1)].decode("utf-16-le", "ignore")
    return kept + "…" if room > 0 else ""
