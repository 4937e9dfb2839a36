"""Phrases that mark a block as something other than the story, in many languages.

All are matched against lower-case text.
"""

from __future__ import annotations

import re
from functools import cache

_READ_ALSO = (
    "read (?:also|more|next)|also (?:read|see|watch)|see (?:also|more)|related|recommended"
    "|don.t miss|more (?:from|on|stories|news|like)|you (?:may|might) (?:also )?(?:like|enjoy)"
    "|up next|most read|further reading|must read|watch(?: also)?:|trending|continue reading"
    "|(?:previous|next) (?:post|article)|lesen sie|lies auch|auch (?:interessant|lesen)"
    "|mehr (?:zum thema|dazu|lesen|aus)|siehe auch|das könnte|(?:zum )?weiterlesen|ähnliche"
    "|weitere (?:artikel|beiträge|nachrichten)|lesetipp|passend dazu|sur le même|[aà] lire"
    "|(?:[aà] )?(?:lire|voir) (?:aussi|également)|le[ae]r? (?:también|además|más)|puedes ver"
    "|(?:también )?te (?:puede|podría) interesar|(?:ver|mira) también|leggi anche"
    "|(?:leia|veja|saiba) (?:também|mais)|potrebbe interessar|lees (?:ook|meer)"
    "|läs (?:också|även|mer)|l[eæ]s (?:også|mer)|lue (?:myös|lisää)|čtěte také|citește și"
    "|(?:(?:prze)?czytaj|zobacz) (?:też|także|również|więcej)|baca juga|xem thêm|ilgili haber"
    "|(?:читайте|смотрите) (?:также|також|еще|ещё)|по теме"
    "|(?:διαβάστε|δείτε) (?:επίσης|ακόμ|περισσότερα)|[اإ]قرأ (?:أيض|ايض|المزيد)|بیشتر بخوانید"
    "|(?:यह|ये) भी पढ़|อ่านเพิ่มเติม|ข่าวที่เกี่ยวข้อง|相[关關](?:阅读|閱讀|新闻|新聞|文章|报道|链接)"
    "|延伸[阅閱]|推[荐薦][阅閱]|[上下]一篇|関連記事|あわせて読みたい|관련 ?(?:기사|뉴스)"
)
_CREDIT = (
    "(?:photo(?:graph)?|picture|image|illustration|video|foto(?:graf|ğraf)?|bild|imagen|cr[ée]dit"
    "|zdjęcie|kuva|фото|φωτογραφία|φωτό|صورة|ภาพ)s?(?: credits?| source| photos?|quelle)? ?[:：]"
    r"|fot\. |photo (?:by|courtesy)|(?:사진|제공|写真|撮影) ?[=＝:：]|图片来源|圖片來源|图源"
)
_OPENS_AS_CREDIT = rf"[(\[（]?(?:{_CREDIT}|[©ⓒ])"
_ENDS_IN_CREDIT = (
    rf"(?:(?:^|[.。(\[（|/–—\n]) ?(?:{_CREDIT})|[©ⓒ]).{{0,80}}$"
    r"|(?:getty images|shutterstock|unsplash|[摄攝])[)）]?$"
)
_ADVERT = (
    "advert(?:isement|ising)?|ads?|sponsored(?: content)?|anzeige|werbung|publicidade?|publicité"
    "|pubblicità|advertentie|annonse?|mainos|reklama?|реклама|διαφήμιση|إعلان|广告|廣告|広告|광고"
)
_FILLER = (
    "(?:story|article) continues.{0,30}|scroll (?:down )?to continue.{0,20}|continue reading below"
    "|share(?: this| on)?(?: article| post| story)?|like this|(?:like )?loading|teilen"
    r"|copy(?: code| link)?|\d+ min(?:ute)?s? read|(?:reading time|lesezeit|lesedauer).{0,15}"
    "|table of contents|back to top"
)
_OPENS_AS_READ_ALSO = (
    rf"\W{{0,4}}(?:{_READ_ALSO})(?:.{{0,25}}[:：|»>】]|.{{0,35}}(?<!\.)$|\w? [-–—])"
)
_ONLY_FILLER = rf"\W*+(?:(?:{_ADVERT})\W*+)?(?:(?:{_FILLER})\W*+)?"
# Each is tried only on text that has its word, since searching for all at once is slow.
_APPEALS = {
    "newsletter": r"^(?:sign up|subscribe|get the)\b|\b(?:our|your|unsere[nm]?|notre|nuestra|nostra"
    r"|vårt|onze|jetzt|hier)\b.{0,30}(?:newsletter|inbox|abonn|anmeld)|abonnez|suscríbete|iscriviti",
    "inbox": "(?:straight|delivered|directly) (?:in)?to your inbox",
    "follow ": r"follow \w+ on (?:google|twitter|x\b|facebook|instagram|whatsapp|telegram)",
    "©": r"^(?:copyright )?©",
    "copyright ": r"^copyright \d{4}",
    "affiliate": "(?:contains?|enthält) affiliate.links",
    "commission": r"may earn (?:an? )?(?:\w+ )?commission",
    "extern": "extern(?:e[nr]? inhalt|al content).{0,80}(?:zeig|einverstanden|consent|ergänzt)",
    "javascript": "(?:enable|aktivieren sie) javascript",
    "전재": "무단 ?전재",
    "转载": "未经.{0,8}不得转载",
} | dict.fromkeys(
    (
        "rights reserved", "rechte vorbehalten", "droits réservés", "derechos reservados",
        "direitos reservados", "riproduzione riservata", "rechten voorbehouden",
        "prawa zastrzeżone", "права защищены", "hakları saklıdır", "الحقوق محفوظة", "版权所有",
        "無断転載", "folgen sie uns", "suivez-nous", "síguenos", "подписывайтесь на",
        "appeared first on", "browser does not support",
    ),
    "",
)  # fmt: skip

# Compiled on first use: many pages need few of them, and a command's start-up counts.
_pattern = cache(re.compile)


def is_read_also(text: str) -> bool:
    """Whether the text is such a label, or opens with one. "Related charges were filed" is not."""
    return bool(_pattern(_OPENS_AS_READ_ALSO).match(text))


def is_credit(text: str, *, anywhere: bool) -> bool:
    if anywhere and _pattern(_ENDS_IN_CREDIT).search(text):
        return True
    return bool(_pattern(_OPENS_AS_CREDIT).match(text))


def is_filler(text: str) -> bool:
    """Whether the whole text is an advert's label, a button's, or mere punctuation."""
    return bool(_pattern(_ONLY_FILLER).fullmatch(text))


def is_appeal(text: str) -> bool:
    """Whether the publisher is speaking for itself: subscribe, follow us, all rights reserved."""
    return any(
        _pattern(_APPEALS[word]).search(text) for word in filter(text.__contains__, _APPEALS)
    )
