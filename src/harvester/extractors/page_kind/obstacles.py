"""Pages that a site sends in place of the one asked for, told by what they say to the visitor."""

from __future__ import annotations

import re
from functools import cache

from harvester.extractors.kinds import PageKind

# What such a page calls itself. It must be the whole of a title, or of one part of it.
_TITLES = {
    PageKind.BOT_CHECK: r"just a moment|one moment(?:, please)?|attention required|one more step"
    r"|(?:security|browser|bot|human|captcha) (?:check(?:point)?|verification|challenge)"
    r"(?: required.*)?|captcha"
    r"|are you (?:a )?(?:robot|human)|robot or human|pardon our interruption|robot check|ddos-guard"
    r"|client challenge|verification required|checking your browser.*"
    r"|access to this page has been denied"
    r"|nur einen moment|einen moment bitte|un instant|un momento|um momento|один момент|вы не робот"
    r"|请稍候|請稍候|安全验证|人机验证|访问验证|しばらくお待ちください|잠시만 기다리십시오"
    r"|보안 확인",
    PageKind.CONSENT_WALL: r"before you continue(?: to \w+)?"
    r"|bevor (?:sie|du) (?:zu \w+ )?(?:weitergeh|fortf)\w+"
    r"|avant de continuer|antes de continuar|(?:cookie|privacy) (?:consent|settings|wall"
    r"|gate)|consent"
    r"|your privacy(?: choices)?|we value your privacy|we care about your privacy"
    r"|datenschutzeinstellungen|cenimy twoją prywatność",
    PageKind.ERROR_PAGE: r"(?:(?:http |server )?(?:error|fehler|erreur|errore|erro|ошибка"
    r"|błąd|hata)\W{0,3})?"
    r"(?:(?:4[01]\d|429|451|5[0-3]\d|10[0-2]\d)\W{0,3})?(?:(?:oops|sorry|ups)\W{1,3})?"
    r"(?:error|fehler|erreur|ошибка|错误|エラー|오류|forbidden|unauthorized|gone"
    r"|bad (?:gateway|request)"
    r"|(?:page |file |article |content |file or directory )?not (?:found|available)|nothing found"
    r"|access denied|service (?:temporarily )?unavailable|(?:internal )?server error"
    r"|gateway time-?out|connection timed out|we['’]ll be (?:right )?back(?: soon)?"
    r"|too many requests|something went wrong|(?:site )?(?:under|down for) maintenance"
    r"|request (?:rejected|blocked)|(?:the )?request could not be satisfied|site maintenance"
    r"|(?:request )?rate (?:limit|threshold) exceeded|unavailable (?:for|due to) legal reasons"
    r"|error establishing a database connection"
    r"|zugriff verweigert|nicht gefunden|accès refusé|acceso denegado|доступ запрещ[её]н)?",
}
# What such a page says to the visitor, anywhere in its few words.
_PHRASES = {
    PageKind.BOT_CHECK: r"(?:verify(?:ing)?|confirm|prove|sure|know) (?:that )?you(?: are"
    r"|['’]re) (?:a |not a )?(?:human|robot|bot|real person)"
    r"|your request (?:originates from|has been identified as) .{0,30}automated"
    r"|запросы отправляли вы|запросы с вашего .{0,20}похожи на автоматические"
    r"|checking (?:if the site connection|your browser)|enable javascript and cookies to continue"
    r"|unusual (?:traffic|activity) from your|complete the (?:security check|captcha)"
    r"|you have been blocked"
    r"|press (?:&|and) hold|think (?:that )?you (?:were|are) a bot"
    r"|enable js and disable any ad ?blocker"
    r"|incapsula incident|security of your connection|making sure you['’]re not a bot"
    r"|(?:sie|du) (?:ein mensch|kein (?:ro)?bot(?:er)?) (?:sind|bist)"
    r"|vous (?:êtes (?:un )?humain|n['’]êtes pas un robot)"
    r"|(?:eres|es) (?:un )?(?:ser )?humano|no (?:eres|es) un robot|você (?:é humano|não é um robô)"
    r"|non sei un robot|sei un essere umano|(?:u|je) (?:een mens|geen robot) bent"
    r"|jesteś (?:człowiekiem|robotem)"
    r"|du (?:inte )?är en (?:människa|robot)|(?:insan|robot) ol(?:duğunuzu|madığınızı)"
    r"|вы (?:не робот|человек)"
    r"|ви (?:не робот|людина)|провер\w+ (?:вашего )?браузера|είστε (?:άνθρωπος|ρομπότ)"
    r"|لست (?:برنامج )?روبوت|أنك إنسان"
    r"|ربات نیستید|您(?:是真人|不是机器人|是否是真人|不是機器人)|请完成.{0,4}验证"
    r"|拖动.{0,4}滑块|(?:人間である|ロボットではない)こと"
    r"|로봇이 아님|사람인지 확인|คุณ(?:เป็นมนุษย์|ไม่ใช่(?:หุ่นยนต์|บอท))"
    r"|anda (?:adalah manusia|bukan robot)",
    PageKind.ERROR_PAGE: r"page (?:you(?: are| were|['’]re)? (?:looking for|requested)"
    r"|(?:was |could )?not (?:be )?found"
    r"|(?:cannot|can['’]t|couldn['’]t) be found|(?:does not|doesn['’]t|no longer) exists?)"
    r"|requested (?:url|page|resource) (?:was|could) not"
    r"|(?:can['’]t|cannot|couldn['’]t|could not) (?:seem to )?find (?:that|the|this) page"
    r"|don['’]t have permission to access"
    r"|(?:article|story|page|content) is (?:no longer|not) available"
    r"|not available in your (?:country|region)"
    r"|seite (?:wurde |konnte )?(?:leider )?nicht gefunden|seite existiert (?:leider )?nicht"
    r"|page (?:est )?(?:introuvable|non trouvée)"
    r"|page .{0,24}n['’]existe (?:pas|plus)|página no (?:encontrada|existe)"
    r"|página não (?:foi )?encontrada|pagina non trovata"
    r"|pagina niet gevonden|nie znaleziono strony|strona nie (?:istnieje|została znaleziona)"
    r"|stránka nenalezena"
    r"|sidan (?:kunde inte hittas|hittades inte|finns inte)|siden (?:ble|blev) ikke fun\w+"
    r"|sivua ei löy\w+|sayfa bulunamadı"
    r"|страница не (?:найдена|существует)|сторінк[ау] не знайден[ао]"
    r"|σελίδα δεν? (?:βρέθηκε|υπάρχει)|الصفحة (?:المطلوبة )?غير موجودة"
    r"|صفحه .{0,16}(?:یافت|پیدا) نشد|הדף לא נמצא|页面(?:不存在|未找到|找不到)"
    r"|找不到(?:网页|页面|網頁|頁面)|頁面不存在"
    r"|ページ[がは]見つかりません|페이지를 찾을 수 없|존재하지 않는 (?:페이지|기사)|ไม่พบหน้า"
    r"|halaman tidak ditemukan|không tìm thấy trang"
    r"|requested url was rejected|access cannot be granted|you must be (?:logged|signed) in to view"
    r"|(?:our|this) (?:web)?site is (?:temporarily|currently) unavailable"
    r"|(?:文章|内容|稿件)(?:不存在|已被?删除)|お探しの(?:記事|ページ)[はが]|삭제된 기사"
    r"|you are being rate limited|error code:? [45]\d\d|nothing was found at this location"
    r"|(?:performing|undergoing|down for) (?:some |scheduled )?maintenance",
    PageKind.CONSENT_WALL: r"we and our (?:\d+ )?partners|wir und unsere (?:\d+ )?partner"
    r"|nous et nos (?:\d+ )?partenaires|nosotros y nuestros (?:\d+ )?socios"
    r"|noi e i nostri (?:\d+ )?partner|wij en onze (?:\d+ )?partners|vi och våra (?:\d+ )?partner"
    r"|(?:we|our partners|(?:web)?site)\b.{0,40}\b(?:uses?"
    r"|store)\b.{0,30}cookies|accept (?:all )?cookies"
    r"|accepter (?:les|tous les) cookies|aceptar (?:todas )?las cookies|cookies akzeptieren"
    r"|accetta(?:re)? (?:tutti )?i cookie|naszych (?:zaufanych )?partnerów"
    r"|store and(?:/or)? access information on"
    r"|(?:verwende[nt]|nutz(?:en|t)|setzen) .{0,30}cookies"
    r"|mit werbung (?:und tracking|(?:weiter)?lesen)"
    r"|(?:utilis|utiliz|usa|gebruik|använd|bruk|brug|używa|wykorzyst|использу|використову"
    r"|χρησιμοποι)\w+ .{0,40}(?:cookie|kakor)"
    r"|çerez\w* kullan|使用.{0,4}cookie|(?:cookie|クッキー)を使用|쿠키를 사용|نستخدم ملفات تعريف",
    PageKind.SCRIPT_SHELL: r"(?:enable|turn on|requires?|needs?|without|activ\w+|habilit\w+"
    r"|включите|启用|开启|abilita\w*|włącz)\W{0,2}(?:le |el |o |obsługę )?javascript"
    r"|javascript\W{0,2}(?:\w+ ){0,4}(?:is required|enabled|disabled|aktivier|deaktivier"
    r"|を有効|를 활성)|^loading\W*$",
}
REASONS = {
    PageKind.BOT_CHECK: "asks the visitor to prove to be human",
    PageKind.CONSENT_WALL: "holds only a request for consent",
    PageKind.ERROR_PAGE: "reports an error",
    PageKind.SCRIPT_SHELL: "has no text until its scripts run",
}


@cache
def _compiled(source: str) -> re.Pattern[str]:
    return re.compile(source)


def kind_titled(title: str) -> PageKind | None:
    """Return the kind of page that has just this title."""
    words = title.lower().strip(" .…!?！？。:")
    if not 2 < len(words) < 50:
        return None
    return next((kind for kind, form in _TITLES.items() if _compiled(form).fullmatch(words)), None)


def kind_saying(text: str) -> PageKind | None:
    """Return the kind of page that says something in `text`."""
    words = text.lower()
    return next((kind for kind, form in _PHRASES.items() if _compiled(form).search(words)), None)
