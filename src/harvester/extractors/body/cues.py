"""Phrases that mark a block as something other than the story, in many languages."""

from __future__ import annotations

import re

_READ_ALSO = (
    "read (?:also|more|next)|also (?:read|see|watch)|see (?:also|more)|related|recommended|don.t miss"
    "|more (?:from|on|stories|news|like)|you (?:may|might) (?:also )?(?:like|enjoy)|up next|most read"
    "|further reading|must read|watch|trending|continue reading|previous (?:post|article)"
    "|next (?:post|article)|lesen sie|lies auch|auch (?:interessant|lesen)|mehr (?:zum thema|dazu|lesen|aus)"
    "|siehe auch|das könnte|weiterlesen|zum weiterlesen|ähnliche|weitere (?:artikel|beiträge|nachrichten)"
    "|lesetipp|passend dazu|(?:[aà] )?(?:lire|voir) (?:aussi|également)|sur le même|[aà] lire"
    "|le[ae] (?:también|además|más)|leer (?:más|también)|(?:también )?te (?:puede|podría) interesar"
    "|puedes ver|ver también|mira también|(?:leia|veja|saiba) (?:também|mais)|leggi anche"
    "|potrebbe interessar|lees (?:ook|meer)|läs (?:också|även|mer)|les (?:også|mer)|læs (?:også|mere)"
    "|lue (?:myös|lisää)|(?:prze)?czytaj (?:też|także|również|więcej)|zobacz (?:też|także|również)"
    "|čtěte také|citește și|baca juga|xem thêm|ilgili haber|читайте (?:также|також|еще|ещё)|по теме"
    "|смотрите также|διαβάστε (?:επίσης|ακόμ|περισσότερα)|δείτε (?:επίσης|ακόμ)|[اإ]قرأ (?:أيض|ايض|المزيد)"
    "|بیشتر بخوانید|(?:यह|ये) भी पढ़|อ่านเพิ่มเติม|ข่าวที่เกี่ยวข้อง|相[关關](?:阅读|閱讀|新闻|新聞|文章|报道|链接)"
    "|延伸[阅閱]|推[荐薦][阅閱]|[上下]一篇|関連記事|あわせて読みたい|관련 ?(?:기사|뉴스)"
)
_CREDIT = (
    "(?:photo(?:graph)?|picture|image|illustration|video|foto(?:graf|ğraf)?|bild|imagen?|crédit|credit"
    "|zdjęcie|kuva|фото|φωτογραφία|φωτό|صورة|الصورة|ภาพ)s?(?: credits?| source| photos?|quelle)? ?[:：]"
    "|fot\\. |©|ⓒ|getty images|shutterstock|unsplash|photo (?:by|courtesy)|(?:사진|제공|写真|撮影) ?[=＝:：]"
    "|图片来源|圖片來源|图源|摄[）)]?$|攝[）)]?$"
)
_ADVERT = (
    "advert(?:isement|ising)?|ads?|sponsored(?: content)?|anzeige|werbung|publicidad|publicidade"
    "|publicité|pubblicità|advertentie|annons|annonse|mainos|reklama?|реклама|διαφήμιση|إعلان|广告|廣告|広告|광고"
)
_FILLER = (
    "(?:story|article) continues.{0,30}|scroll (?:down )?to continue.{0,20}|continue reading below"
    "|share(?: this| on)?(?: article| post| story)?|like this|(?:like )?loading|copy(?: code| link)?|teilen"
    r"|\d+ min(?:ute)?s? read|(?:reading time|lesezeit|lesedauer).{0,15}|table of contents|back to top"
)
_APPEAL = (
    r"(?:sign(?:ing)? up|subscribe|abonnier|abonnez|suscr[ií]b|inscri|iscriviti|anmelden|prenumerera)"
    r".{0,60}newsletter|newsletter.{0,60}(?:sign up|subscribe|abonnier|anmeld|inbox|postfach)"
    r"|(?:straight|delivered|directly) (?:in)?to your inbox|follow (?:us|\w+) on (?:google|twitter|x\b|"
    r"facebook|instagram|whatsapp|telegram)|folgen sie uns|suivez-nous|síguenos|подписывайтесь на"
    r"|^(?:©|copyright (?:©|\d{4}))|all rights reserved|alle rechte vorbehalten|tous droits réservés"
    r"|todos (?:los derechos|os direitos) reservados|riproduzione riservata|alle rechten voorbehouden"
    r"|wszelkie prawa zastrzeżone|все права защищены|tüm hakları saklıdır|جميع الحقوق محفوظة|무단 ?전재|版权所有|未经.{0,8}不得转载|無断転載"
    r"|appeared first on|may earn (?:an? )?(?:\w+ )?commission|(?:contains?|enthält) affiliate.links"
    r"|(?:externe[nr]? inhalte?|external content).{0,80}(?:anzeig|angezeigt|einverstanden|consent|ergänzt)"
    r"|(?:enable|aktivieren sie) javascript|browser does not support"
)

# All are matched against lower-case text.
READ_ALSO = re.compile(rf"\W{{0,4}}(?:{_READ_ALSO})")
CREDIT = re.compile(_CREDIT)
FILLER = re.compile(rf"\W*(?:(?:{_ADVERT})\W*)?(?:(?:{_FILLER})\W*)?")
APPEAL = re.compile(_APPEAL)
