"""The ways in which the press shortens and respells a company's name."""

from __future__ import annotations

import re

from harvester import lexicon
from harvester.alerts.text import HANGUL, KATAKANA, plain
from harvester.alerts.tickers import needs_mark

_LEGAL_FORMS = (
    "inc incorporated corp corporation co company ltd limited llc llp lp plc pty pte pvt bhd "
    "berhad sdn tbk ag gmbh kgaa kg se sa sas sarl spa srl nv bv ab abp publ asa as oy oyj kk "
    "na sl sab pjsc ojsc jsc пао оао ооо зао ао"
)
# Short forms come with any dots, slashes or spaces between their letters: S.p.A., A/S.
_LATIN_FORM = "|".join(
    "[./]? ?".join(form) if len(form) <= 4 else form for form in _LEGAL_FORMS.split()
)
_ASIAN_FORM = (
    r"\( ?[주유株有] ?\)|주식회사|유한회사"
    "|株式会社|有限会社|合同会社|(?:股份)?有限(?:责任|責任)?公司"
)
_SUFFIX = re.compile(
    rf"(?:[ ,]+(?:& |and )?\(?(?:{_LATIN_FORM}|(?:class|ser\.?|series) [abc]|de c\.?v)\.?\)?"
    rf"| ?(?:{_ASIAN_FORM}))$",
    re.IGNORECASE,
)
_PREFIX = re.compile(rf"^(?:(?:The|THE|AB|Oy|PT|PJSC|[ПОЗ]?АО|ООО) |{_ASIAN_FORM}) ?")
# Without its legal form, News Corp would be in every other article.
_GENERIC = (  # noqa: SIM905
    "american bank city company first general global group international limited match national "
    "new news one post public southern the trust united"
).split()
_ENDING = r"(?i)(?:[ ,]+|(?<![a-zа-я])|(?![a-zа-я])){company_endings}\.?$"
_DANGLING = re.compile(r"(?i)(?:^| )(?:&|and|of|for|the)$")
_BETWEEN_NAMES = re.compile(r"([|;；\n、，]| / |(?<!\d),|,(?!\d))")
_OPTIONAL_SPACE = re.compile(f"(?<=[{HANGUL}{KATAKANA}]) | (?=[{HANGUL}])")
_UMLAUTS = str.maketrans(
    {"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue", "ø": "oe", "æ": "ae"}
)


def short_forms(name: str) -> list[str]:
    """Return a name with one legal form after another taken off, starting with all of it."""
    forms = [plain(name).strip()]
    for legal_form in (_SUFFIX, _PREFIX):
        while (shorter := legal_form.sub("", forms[-1], count=1).strip()) != forms[-1]:
            if not shorter or shorter.casefold() in _GENERIC:
                break
            forms.append(shorter)
    return forms


def press_forms(name: str) -> list[str]:
    """Return the short forms, then those without Holdings or Group that are still distinctive."""
    forms = short_forms(name)
    while (shorter := lexicon.pattern(_ENDING).sub("", forms[-1]).strip()) != forms[-1]:
        if not _is_distinctive(shorter):
            break
        forms += short_forms(shorter)
    return forms


def _is_distinctive(name: str) -> bool:
    word = name.casefold()
    if word in _GENERIC or word in lexicon.words("ordinary_names") or _DANGLING.search(word):
        return False
    # Without capitals to go by, most pairs of syllables are ordinary words.
    has_case = name.upper() != name.lower()
    return not needs_mark(name) and (has_case or (len(name) > 2 and not name.isdigit()))


def is_legal_form(words: str) -> bool:
    return short_forms(f"Name {words}")[-1] == "Name"


def split_names(names: str) -> list[str]:
    """Split names that were typed in a row, but not before the Inc. of "Tesla, Inc."."""
    first, *rest = _BETWEEN_NAMES.split(names)
    found = [first]
    for separator, piece in zip(rest[::2], rest[1::2], strict=True):
        # SAS is a legal form, but after a comma it is the company.
        if separator in ",，" and piece.strip() not in ("", "SAS") and is_legal_form(piece):
            found[-1] += separator + piece
        else:
            found.append(piece)
    return [name.strip() for name in found if name.strip()]


def respellings(name: str) -> set[str]:
    """Return a plain name, and what it becomes in other house styles."""
    spellings = {name, name.replace(" & ", " and "), name.replace(" and ", " & ")}
    spellings.add(name.replace(".", "").replace(",", "").replace("'", "").replace("’", ""))
    if not name.isascii():
        spellings.add(name.translate(_UMLAUTS))
        spellings.add(_OPTIONAL_SPACE.sub("", name))
        if name.startswith("ال"):  # after the prefix "to", the article loses its first letter
            spellings.add("ل" + name[1:])
    return spellings
