"""The words that say what a date is the date of."""

from __future__ import annotations

import re
from functools import cache

from harvester.dates import Mention

_WORDS = {
    "published": r"publi|posted|post date|released|date of issue|release date|issued|written"
    r"|embargo(?:ed)? until|created|^\W*dated?\b"
    r"|veröffentl|erschienen|erstellt|geschrieben|verfasst|gepostet|datum|pubblic|posté"
    r"|mis en ligne"
    r"|fecha|geplaatst|opublik|dodano|julkais|yayın|опублик|опублік|δημοσ|αναρτ|نشر|انتشار|פורסם"
    r"|เผยแพร่|प्रकाशित|发布|發布|發佈|发表|發表|公開|掲載|配信|投稿|입력|등록|작성|승인|게시",
    "modified": r"updat|modifi|edited|revis|changed|aktualis|geändert|bearbeitet|änderung"
    r"|\bstand\b|mise? à jour|\bmàj|actuali[zs]|atualiz|aggiorn|bijgewerkt|gewijzigd|aktualiz"
    r"|uppdat"
    r"|oppdat|opdat|päivit|frissít|güncel|diperbarui|cập nhật|обновл|оновл|измен|ενημ[εέ]ρ|تحديث"
    r"|روز ?رسانی|עודכן|อัปเดต|แก้ไข|अपडेट|更新|修改|수정|업데이트",
    "unrelated": r"©|copyright|deadline|expir|until|effective|valid|accessed|retrieved"
    r"|abgerufen|born"
    r"|joined|reviewed|since|\bseit\b|\bbis\b|closing|closes|\bdue\b|next |photo|foto"
    r"|\b(?:n[or]\.|ref\.?|reference):? ?$|today is|heute ist"
    r"|birth(?: ?date)?\b|geburts(?:datum|tag)|naissance|nacimiento|nasc(?:ita|imento)|рождения"
    r"|出生|生年月日|of (?:incorporation|registration|event|hearing)|(?:event|hearing) date"
    r"|сегодня|今天是|截止|마감",
}


@cache
def _label_pattern() -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{name}>{words})" for name, words in _WORDS.items()))


def label_of(before: str) -> str | None:
    """Return what the words that lead up to a date call it."""
    words = before[-40:].lower()
    labels = [match.lastgroup for match in _label_pattern().finditer(words)]
    return labels[-1] if labels else None


def labels_of(mentions: list[Mention]) -> list[str | None]:
    """Return what a line calls each of its dates. Japanese and Korean may put that after them."""
    if mentions and not mentions[0].before.strip():
        ending = mentions[-1].after.strip()
        if len(ending) < 8 and not ending.isascii() and label_of(ending):
            return [label_of(mention.after[:8]) for mention in mentions]
    return [label_of(mention.before) for mention in mentions]
