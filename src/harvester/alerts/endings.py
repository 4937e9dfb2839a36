"""What each language may attach to a word and leave it the same word. All on folded text."""

import re

_PARTICLE = (
    "은|는|이|가|을|를|의|에|에서|에게|에게서|엔|에선|에겐|께|께서|한테|와|과|도|만|로|으로"
    "|로서|으로서|로써|으로써|로선|으로선|부터|까지|보다|처럼|만큼|같이|같은|마저|조차|밖에"
    "|뿐|마다|대로|나|랑|하고|든|든지|야"
)
_COPULA = (
    "이?(?:다|라|라고|라고도|라는|라면|라도|라며|란|며|지만|면)"
    "|이고|이자|인데|인지|(?:이었|였|입니).+|인|일|임"
)
_KOREAN_NOUN = f"(?:들|측|등)?(?:{_PARTICLE}){{0,3}}(?:{_COPULA})?"
_JAPANESE = "グループ|ホールディングス"

# The whole rest of a word has to be one of these: 신한은 is 신한, 신한은행 is not.
PARTICLES = re.compile(f"{_KOREAN_NOUN}|{_JAPANESE}")
# A Korean noun becomes a verb with 하다 or 되다: 횡령했다 is about 횡령.
KOREAN_VERB = re.compile(
    "[하되][다고는며면여어지기거던도자려겠].*|(?:했|됐|한다|된다|합니|됩니).+"
    "|[한할함해된될됨돼]|해[서야도]"
)

FINNISH_CASE = re.compile("[ie]?(?:[aeiouy]?n|t?a|na|ksi|ssa|sta|ll[ae]|lta|h[aeio]n)(?:kin)?")

# Plurals, definite forms and participles of English, German and the Nordic languages.
GERMANIC = re.compile("(?:e|[ae]?(?:n|r|t|rna)|ene|ern|e?d|ing)?s?")

CYRILLIC_WORD = re.compile("[а-яіїєґ]+")
CYRILLIC_STEM = re.compile("(.{3,}?)(?:[ыио]й|[ая]я|[оеыи]е|[аяоеьйыиі])?")
CYRILLIC_CASE = "[аеиоуыьюяйіїє]{0,2}(?:м|ми|х|го|му|в|ві)?"

# "And", "with", "to", "like" and "the" are written onto the next word in Arabic and Hebrew.
_ARABIC = [a + b for a in ("", "و", "ف") for b in ("", "ب", "ل", "ك", "ال", "بال", "لل", "كال")]
_HEBREW = [a + b for a in ("", "ו", "ש") for b in ("", "ה", "ב", "ל", "מ", "כ", "מה")]


def prefixes(word: str) -> list[str]:
    """Return what may stand before a word without a space; "" is always one."""
    if "\u0620" <= word[0] <= "\u06d3":
        return _ARABIC
    return _HEBREW if "א" <= word[0] <= "ת" else [""]
