"""The words of bylines that are not names."""

from __future__ import annotations


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# "Written by", "Von", "Author:"
VERBS = _set(
    """written posted published reported reporting story words text article analysis review authored
    created submitted geschrieben verfasst veröffentlicht erstellt gepostet eingestellt artikel
    beitrag gastbeitrag kommentar bericht écrit publié rédigé escrito publicado scritto geschreven
    skrevet skriven ein eine kolumne analyse reportage interview γράφει"""
)
BY = _set("by von par por door av af di oleh przez oprac. από του της от بقلم كتب كتبت מאת โดย")
LABELS = _set(
    """author authors author(s) writer reporter byline text words autor autorin autoren autorinnen
    autora autores autore autorzy autorka verfasser verfasserin auteur auteure auteurs tekst texte
    texto författare yazar penulis szerző автор авторы текст συντάκτης ρεπορτάζ الكاتب نویسنده
    خبرنگار ผู้เขียน लेखक 作者 撰文 筆者 執筆 著者 文 글"""
)
AND = _set("and und et och og en i и та και ve dan with & + و")
REPORTERS = _set("editor writer reporter correspondent contributor columnist корреспондент")
JOBS = REPORTERS | _set(
    """editors writers reporters correspondents
    journalist journalistin analyst manager director specialist founder ceo cto cmo
    president officer engineer expert producer consultant strategist professor managing contributing
    associate deputy executive senior chief lead intern marketer coach redakteur redakteurin
    chefredakteur chefredakteurin korrespondent korrespondentin rédacteur rédactrice journaliste
    periodista обозреватель редактор журналист"""
)
DEGREES = _set("phd md ma mb ms msc bsc ba bs rd rn rdn mba mph cpa cfa cfp esq jd dds dvm psyd")
SUFFIXES = _set("Jr. Jr Sr. Inc. LLC Ltd Ltd.")
EMPLOYERS = _set("Staff News Press Times Post Network Media University Group")
PARTICLES = _set(
    """van von de der den del della di da dos das du do la le el al bin ibn ben ter ten zu af av y e
    of the for für am"""
)
# What follows the names: a date, a place or someone else's part.
ENDINGS = _set(
    """on am vom le el in im at for für um under unter à from aus avec mit - – — updated published
    posted last illustration Illustration Photo Photos Photography Photographs Foto Fotos Reviewed
    For Pictures Edited Editing Updated Published Posted Last Follow"""
)
# The buttons and labels that share a byline's box.
NOT_NAMES = _set(
    """follow share subscribe email mail contact message comment comments kommentar kommentare
    twitter facebook linkedin instagram whatsapp read more view post posts article articles profile
    about update updated published posted min mins minute minutes print save home login sign author
    authors autor autorin autoren bio tag tags category categories kategorie kategorien
    uncategorized allgemein teilen folgen lesezeit aktualisiert veröffentlicht reviewed edited photo
    photos foto fotos image images getty bild copyright unknown anonymous null none undefined date
    uhr written checked verified website our your this is are was ist name by text auteur stand vor
    illustration publiziert beiträge startseite monday tuesday wednesday thursday friday saturday
    sunday"""
)
SURNAMES = _set("read post more sign stand home mail")
# What capitalised words beside a date are, if not a person.
NOT_PEOPLE = _set(
    """news press release releases media blog guide guides story stories study report updates
    statement notice alert opinion new the reading time case top united hong san los"""
)
