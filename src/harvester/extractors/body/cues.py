"""Phrases that mark a block as something other than the story, in many languages.

All are matched against lower-case text.
"""

from __future__ import annotations

import re
from functools import cache

_READ_ALSO = (
    "read (?:also|more|next)|also (?:read|see|watch)|see (?:also|more)|recommended"
    "|related(?! (?:compan|entit|part[iy]|person))"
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
    "|ειδήσεις σήμερα|te recomendamos|seguir leyendo"
    "|le (?:puede|podría) interesar|pour aller plus loin|(?:أخبار|مواضيع) ذات صلة"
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
    r"|(?:getty images|shutterstock|unsplash|[摄攝]|file photo|[资資]料[图圖照]片?)[)）]?$"
    r"|^(?:[▲△] ?[^\W\d]|[图圖][为為])|[.(] ?(?:reuters|ap photo|afp|epa(?:-efe)?|dpa) ?/.{3,50}$"
)
_ADVERT = (
    "advert(?:isement|ising)?|ads?|sponsored(?: content)?|anzeige|werbung|publicidade?|publicité"
    "|pubblicità|advertentie|annonse?|mainos|reklama?|реклама|διαφήμιση|إعلان|广告|廣告|広告|광고"
)
_FILLER = (
    "(?:story|article) continues.{0,30}|scroll (?:down )?to continue.{0,20}|continue reading below"
    "|share(?: this| on)?(?: article| post| story)?|like this|(?:like )?loading|teilen"
    r"|copy(?: code| link)?|\d+ min(?:ute)?s? read|(?:reading time|lesezeit|lesedauer).{0,15}"
    "|table of contents|back to top|listen to (?:this|the) (?:article|story)"
    "|video player is loading|la suite après (?:cette|la) publicité"
    "|dalsz[ay] (?:część|ciąg) (?:artykułu|materiału|tekstu).{0,30}"
    "|(?:sigue|continúa) .{0,20}publicidad|continua (?:após|depois d)a? .{0,3}publicidade"
    "|продолжение после рекламы|artikel (?:geht|gaat) .{0,25}(?:weiter|verder)"
)
# Lines that stand above a story or sign it off, and say who made or filed it.
_SIGNATURE = (
    # A wire's credit in brackets is, like "(dpa)", part of its copy.
    r"(?<!\()\b(?:additional )?(?:reporting|writing|editing) by |our standards:"
    r"|for immediate release.{0,30}$"
    r"|(?:tags?|tagged|filed under|post views|schlagw[öo]rter?|étiquettes|etiquetas|tagi|теги|метки"
    r"|автор|autor|author"
    r"|责任编辑|責任編輯|责编|编辑|編輯|校对|审核|原标题|原標題|免责声明) ?[:：]"
    r"|дата (?:публикации|(?:последнего )?(?:изменения|обновления)) ?:.{0,25}$|.{2,4} 기자\]$"
    r"|残り\d+文字|(?:page )?last (?:reviewed|updated|modified)[a-z ]{0,12}:.{0,35}$"
    r"|(?:.{2,20} (?:기자|특파원)\W{0,3})?[\w.-]{1,30}@[\w.-]{4,40}\W?$"
)
_COMMENTS = (
    r"(?:\d+|one) (?:comments?|responses?|replies|thoughts?|kommentare?|antworten|commentaires?"
    r"|comentarios?|comentários?|commenti|reacties?|komentarz[ey]|комментари\w+|σχόλια)"
    r"(?: (?:on|to|zu|sur|en|su) [“„«\"].*)?"
    r"|(?:comments|kommentare|commentaires|comentarios|komentarze|комментарии|σχόλια|댓글|评论"
    r"|コメント) ?[(（]\d+[)）]"
    "|leave a reply|schreibe einen kommentar|laisser un commentaire|deja una respuesta"
)
_BIOGRAPHY = (
    "(?:about the (?:author|writer)|über (?:den autor|die autorin)|[aà] propos de l.auteure?"
    "|sobre (?:el|la|o|a) autora?|об авторе|作者简介)[:：]?"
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
    "follow ": r"(?:follow us|(?<!\bto )follow \w+) on "
    r"(?:google|twitter|x\b|facebook|instagram|whatsapp|telegram)",
    "appeared first on": r"^(?:the (?:post|article)|this)\b",
    "права защищены": "(?:все|авторские) права защищены",
    "版权所有": "版权所有(?![人者权])",
    "©": r"^(?:copyright )?©",
    "copyright ": r"^copyright \d{4}",
    "affiliate": "(?:contains?|enthält) affiliate.links",
    "commission": r"may earn (?:an? )?(?:\w+ )?commission",
    "extern": "extern(?:e[nr]? inhalt|al content).{0,80}(?:zeig|einverstanden|consent|ergänzt)",
    "javascript": "(?:enable|aktivieren sie) javascript",
    "google": "(?:ακολουθήστε|obserwuj nas|تابع|segui|siga|volg ons).{0,50}google",
    "subscri": r"^already a subscriber|^to (?:read|continue)\b.{0,40}\bsubscri"
    r"|^subscribe to (?:read|continue|unlock)"
    r"|^this (?:article|story|content) is .{0,25}subscribers",
    "a story": r"^(?:do you have|have you got|got) a story\b",
    "audio": "^this audio is .{0,20}generated",
    "abonnés": "^(?:il vous reste|cet article|article|la suite).{0,60}réservée? aux abonnés",
    "abo": "^(?:sie haben|du hast) (?:bereits|schon) ein .{0,12}abo",
    "weiterlesen": "^(?:jetzt )?weiterlesen mit",
    "会員": "^この記事は.{0,6}会員",
    "journalism": "(?:value|support) our journalism.{0,80}(?:donat|contribut|subscri|member)",
    "vous a plu": "^cet article vous a plu",
    "читайте нас": "^читайте нас в",
    "구독": "구독(?:하기|해 ?주세요|하세요)\\W*$",
    "제보": r"^\W{0,3}(?:기사 ?)?제보(?:는 카카오톡|하기| ?:)",
    "전재": "무단 ?전재",
    "转载": "未经.{0,8}不得转载",
} | dict.fromkeys(
    (
        "rights reserved", "rechte vorbehalten", "droits réservés", "derechos reservados",
        "direitos reservados", "riproduzione riservata", "rechten voorbehouden",
        "prawa zastrzeżone", "hakları saklıdır", "الحقوق محفوظة",
        "無断転載", "folgen sie uns", "suivez-nous", "síguenos", "подписывайтесь на",
        "browser does not support", "нажмите ctrl", "扫一扫在手机",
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


def is_signature(text: str) -> bool:
    """Whether the text credits, files or stamps a story: "Editing by ...", "Tags: ..."."""
    return bool(_pattern(rf"\W{{0,2}}(?:{_SIGNATURE})").match(text))


def heads_comments(text: str) -> bool:
    """Whether the text counts readers' comments. A bare "Comments" may head part of a notice."""
    return bool(_pattern(_COMMENTS).fullmatch(text))


def heads_biography(text: str) -> bool:
    return bool(_pattern(_BIOGRAPHY).fullmatch(text))


def is_quotation(text: str) -> bool:
    return text.startswith(tuple('"“„«「'))


def is_appeal(text: str) -> bool:
    """Whether the publisher is speaking for itself: subscribe, follow us, all rights reserved."""
    return not is_quotation(text) and any(
        _pattern(_APPEALS[word]).search(text) for word in filter(text.__contains__, _APPEALS)
    )
