import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import harvester
from harvester.formats.blocks import Body
from tests.fields.pages import read

TEXTS = {
    "en": "Police have removed nine cash machines from corner shops after an inquiry into fraud.",
    "de": "Die Staatsanwaltschaft hat drei frühere Vorstände wegen Bilanzfälschung angeklagt.",
    "fr": "Un notaire de la côte a été mis en examen pour blanchiment dans une enquête sur "
    "des villas.",
    "es": "La policía ha detenido a los dueños de una casa de cambio por blanqueo de capitales.",
    "pt": "A polícia prendeu os donos de uma casa de câmbio por suspeita de lavagem de dinheiro.",
    "it": "La procura ha chiesto il rinvio a giudizio di tre dirigenti della banca per "
    "riciclaggio.",
    "nl": "De rechtbank heeft twee bestuurders van het bedrijf veroordeeld voor het "
    "witwassen van geld.",
    "sv": "Två ägare till ett växlingskontor åtalas för grov penningtvätt och båda nekar "
    "till brott.",
    "pl": "Prokuratura postawiła zarzuty prania pieniędzy trzem byłym członkom zarządu spółki.",
    "tr": "Savcılık, şirketin üç eski yöneticisi hakkında kara para aklama suçundan dava açtı.",
    "ro": "Procurorii au trimis în judecată trei foști directori ai băncii pentru spălare de bani.",
    "vi": "Công an đã bắt giữ ba cựu lãnh đạo của ngân hàng vì tội rửa tiền trong nhiều năm.",
    "ru": "Районный суд приговорил двух организаторов финансовой пирамиды к восьми годам.",
    "uk": "Районний суд засудив двох організаторів фінансової піраміди до восьми років ув’язнення.",
    "el": "Το δικαστήριο καταδίκασε δύο στελέχη της τράπεζας για ξέπλυμα χρήματος.",
    "ar": "قضت المحكمة بسجن اثنين من مديري البنك بتهمة غسل الأموال على مدى ثلاث سنوات.",
    "fa": "دادگاه دو نفر از مدیران پیشین بانک را به جرم پولشویی به هشت سال زندان محکوم کرد.",
    "he": "בית המשפט גזר שמונה שנות מאסר על שני מנהלי הבנק בגין הלבנת הון.",
    "hi": "अदालत ने बैंक के दो पूर्व अधिकारियों को धन शोधन के मामले में आठ साल की सजा सुनाई है।",
    "th": "ตำรวจอายัดทรัพย์เครือข่ายพนันออนไลน์กว่าสองร้อยล้านบาท",
    "zh": "警方昨日通报，成功捣毁一处利用 Bitcoin 和 Tether 的跨境地下钱庄。",
    "ja": "警察は、うその投資の話でお金を集めた会社の社長を逮捕しました。",
    "ko": "검찰이 범죄 수익을 세탁해 준 혐의로 거래소 대표를 구속했다.",
    "ka": "სასამართლომ ბანკის ორ ყოფილ ხელმძღვანელს პატიმრობა მიუსაჯა.",
}


def language(text, declared=None):
    return harvester.Article(body=Body.from_text(text), declared_language=declared).language


@pytest.mark.parametrize("declared", [None, "en"])
@pytest.mark.parametrize("code", TEXTS)
def test_the_text_decides(code, declared):
    assert language(TEXTS[code], declared) == code


@pytest.mark.parametrize(
    ("text", "declared"),
    [
        (
            "Poliziak bi lagun atxilotu ditu dirua zuritzea egotzita, eta epailearen esku "
            "utzi ditu.",
            "eu",
        ),
        ("Суд је осудио двојицу бивших директора банке због прања новца.", "sr"),
        ("Mahkamah menjatuhkan hukuman penjara kepada dua bekas pengarah bank itu.", "ms"),
        ("OK 2024", "sv"),
        ("12 345", None),
    ],
)
def test_the_declared_language_stands_where_the_text_cannot_tell(text, declared):
    assert language(text, declared) == declared


WITHOUT_A_PROFILE = {
    "zu": "Amaphoyisa abophe abasolwa ababili ngemuva kokuthi kutholakale imali eningi "
    "emotweni yabo eThekwini ngoLwesibili ekuseni. Okhulumela amaphoyisa uthe "
    "abasolwa bazovela enkantolo ngesonto elizayo bebhekene namacala okukhwabanisa.",
    "xh": "Amapolisa abambe abarhanelwa ababini emva kokuba kufunyenwe imali eninzi "
    "kwisithuthi sabo eMthatha ngoLwesibini kusasa. Isithethi samapolisa sithe "
    "abarhanelwa baza kuvela enkundleni kwiveki ezayo bejongene nezityholo "
    "zobuqhophololo.",
    "rw": "Polisi yataye muri yombi abantu babiri nyuma yo gusanga amafaranga menshi mu "
    "modoka yabo ku wa kabiri mu gitondo. Umuvugizi wa polisi yavuze ko abakekwa "
    "bazagezwa imbere y'urukiko mu cyumweru gitaha.",
    "sn": "Mapurisa asunga vanhu vaviri mushure mekunge mari yakawanda yawanikwa mumotokari"
    " yavo neChipiri mangwanani. Mutauriri wemapurisa ati vanofungidzirwa ava "
    "vachamiswa pamberi pedare svondo rinouya.",
    "ga": "Ghabh na Gardaí beirt fhear maidin Dé Máirt tar éis dóibh teacht ar shuim mhór "
    "airgid ina gcarr. Dúirt urlabhraí go dtabharfar os comhair na cúirte iad an "
    "tseachtain seo chugainn.",
}


@pytest.mark.parametrize("code", WITHOUT_A_PROFILE)
def test_a_language_without_a_profile_is_not_taken_for_another(code):
    text = WITHOUT_A_PROFILE[code]
    assert [language(text, declared) for declared in (code, "en", None)] == [code, None, None]


@pytest.mark.parametrize(
    ("tag", "code"),
    [("zh-Hant-TW", "zh"), ("pt_BR", "pt"), ("nb", "no"), ("jp", "ja"), ("{{lang}}", None)],
)
def test_a_declared_tag_becomes_an_iso_code(tag, code):
    assert read(lang=tag).declared_language == code


def test_threads_agree_and_the_random_state_is_untouched():
    state = random.getstate()
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(language, [*TEXTS.values()] * 4)) == [*TEXTS] * 4
    assert random.getstate() == state


@given(st.text())
def test_any_text_gives_a_code_or_none(text):
    code = language(text)
    assert code is None or len(code) == 2
