"""Telling which language a text is in, the same way on every run."""

from __future__ import annotations

import unicodedata
from collections import Counter

from harvester.extractors.language.profiles import profiles

_SAMPLE = 200  # characters, from each of three places
_SURE_LEAD = 25.0
# By script, as Unicode names it: the languages that it can be told from, then the others.
_LANGUAGES = {
    "LATIN": (
        "af ca cs cy da de en es et fi fr hr hu id it lt lv nl no pl pt ro sk sl so sq sv sw "
        "tl tr vi",
        "az sr uz ku",
    ),
    "CYRILLIC": ("bg mk ru uk", "ab av ba be ce cv kk kv ky mn os sr tg tt uz"),
    "ARABIC": ("ar fa ur", "ks ku ps sd ug"),
    "DEVANAGARI": ("hi mr ne", "sa"),
    "CJK": ("zh", ""), "HIRAGANA": ("ja", ""), "HANGUL": ("ko", ""), "GREEK": ("el", ""),
    "HEBREW": ("he", "yi"), "THAI": ("th", ""), "BENGALI": ("bn", "as"), "GUJARATI": ("gu", ""),
    "GURMUKHI": ("pa", ""), "KANNADA": ("kn", ""), "MALAYALAM": ("ml", ""), "TAMIL": ("ta", ""),
    "TELUGU": ("te", ""), "ARMENIAN": ("hy", ""), "GEORGIAN": ("ka", ""), "KHMER": ("km", ""),
    "LAO": ("lo", ""), "MYANMAR": ("my", ""), "SINHALA": ("si", ""), "ETHIOPIC": ("am", "ti"),
    "ORIYA": ("or", ""), "THAANA": ("dv", ""), "TIBETAN": ("bo", "dz"),
}  # fmt: skip
_LISTED = frozenset(" ".join(" ".join(codes) for codes in _LANGUAGES.values()).split())
# A character of these scripts says as much as several letters.
_WEIGHTS = {"CJK": 4, "HIRAGANA": 4, "HANGUL": 3, "LATIN": 1}
_ENGLISH = frozenset("the and of that with was this are from have has which you".split())  # noqa: SIM905
# Letters that give away a language which has no profile.
_TELLING_LETTERS = {"sr": "ђћ", "be": "ў", "kk": "ұ", "az": "ə", "is": "þ", "mt": "ħ"}


def detect_language(text: str, declared: str | None) -> str | None:
    """Return the ISO 639-1 code of the text, or the declared one where the text is not clear."""
    sample = _sample(text)
    if _is_plain_english(sample):
        return "en"
    if (script := _main_script(sample)) not in _LANGUAGES:
        return declared
    known, others = (codes.split() for codes in _LANGUAGES[script])
    if declared in others or (script == "LATIN" and declared and declared not in _LISTED):
        return declared
    if len(known) == 1:
        is_short_kanji = declared == "ja" and script == "CJK" and len(sample) < 50
        return declared if is_short_kanji else known[0]
    for language, telling in _TELLING_LETTERS.items():
        if sum(map(sample.count, telling)) >= 3 and (language in others or script == "LATIN"):
            return language
    scores, fits = profiles(tuple(known)).rank(sample)
    best, second = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
    rival = declared if declared in scores and declared != best else second
    if scores[best] - scores[rival] >= _SURE_LEAD:
        if fits:
            return best
        if rival == declared:  # a template's "en" on a text in a language that has no profile
            return None
    if declared in scores or script == "LATIN":
        return declared
    return best if fits else None


def _sample(text: str) -> str:
    """Take from three places, so that one quotation or abstract cannot decide."""
    if len(text) > 3 * _SAMPLE:
        starts = ((len(text) - _SAMPLE) * sixth // 6 for sixth in (0, 2, 4))
        text = " ".join(text[start : start + _SAMPLE] for start in starts)
    return unicodedata.normalize("NFC", text).lower()


def _is_plain_english(sample: str) -> bool:
    """Spare the commonest case the loading of profiles."""
    words = sample.split()
    common = [word for word in words if word in _ENGLISH]
    is_latin = len(sample.encode(errors="replace")) < 1.1 * len(sample)
    return is_latin and len(set(common)) >= 3 and len(common) >= 0.1 * len(words)


def _main_script(sample: str) -> str | None:
    counts: Counter[str] = Counter()
    for char, count in Counter(sample).items():
        if char.isalpha():
            script = "LATIN" if char < "ɐ" else unicodedata.name(char, "").partition(" ")[0]
            script = "HIRAGANA" if script == "KATAKANA" else script
            # Latin names and code turn up in every language.
            counts[script] += count * _WEIGHTS.get(script, 2)
    if counts["HIRAGANA"] > 0.1 * counts["CJK"]:
        counts["HIRAGANA"] += counts.pop("CJK", 0)
    return counts.most_common(1)[0][0] if counts.total() else None
