"""Chinese, Japanese and Korean credits, where neither capitals nor spaces mark off a name."""

from __future__ import annotations

from collections.abc import Iterator

from harvester.lexicon import pattern, words

_LETTER = "々\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3"
_SLASH = "/／╱∕"
_OPEN, _CLOSE = r"(（\[【〔［", r")）\]】〕］"
_BETWEEN = "[ 、,，・ㆍ]+|(?<=[가-힣])·"
_RUN = rf"[{_LETTER}· 、,，・ㆍ]"
_ROLE_FIRST = (
    rf"(?:{{reporter_before_names}}|(?<!\w){{author_labels}}(?= ?[{_SLASH}|｜:：=＝]))"
    rf"([ {_SLASH}|｜:：=＝・]*)"
)
_ROLE_LAST = (
    rf"(?:(?: ?[{_SLASH}] ?\w*?| ){{after_reporters}}|[{_SLASH}]{{author_labels}}"
    r"| ?{reporter_ranks}?{reporter_after_name})(?!\w)"
)
_FILED_FROM = r"(\w{2,3}?){datelines}\w{0,5}|(\w{2,3})\w{0,6}"
_SENTENCE_END = r"(?:[。！？」”]|다\.)"
_ASIDE = rf"{_SENTENCE_END}\s*([{_OPEN}][^。]{{2,60}}?[{_CLOSE}])"


def is_east_asian(text: str) -> bool:
    return not text.isascii() and bool(pattern(f"[{_LETTER}]").search(text, 0, 60))


def is_running_text(text: str) -> bool:
    return is_east_asian(text) and ("。" in text or "다." in text)


def credited(line: str) -> list[str]:
    """Return the names that stand before or after a word such as "reporter"."""
    if not is_east_asian(line):
        return []
    return list(_after_roles(line)) or list(_before_roles(line))


def credited_in(paragraph: str, *, is_last: bool) -> list[str]:
    """Return the reporters named before a paragraph's first sentence, or after one of its last."""
    if not is_east_asian(paragraph):
        return []
    opening = pattern(
        rf"[^。，]{{0,50}}(?:[={_CLOSE}]|{{after_reporters}})(?:[^。，=]{{0,20}}=)?"
    ).match(paragraph)
    if opening and (names := credited(opening[0]) or _correspondents(opening[0])):
        return names
    ending = paragraph[-250:].rstrip()
    for aside in pattern(_ASIDE).finditer(ending):
        is_signature = is_last and aside.end() == len(ending)
        if names := credited(aside[1]) or (signed(aside[1]) if is_signature else []):
            return names
    closing = pattern(rf"{_SENTENCE_END}\s*([^。.]{{2,40}}(?:\S+@\S+)?)$").search(ending)
    return credited(closing[1]) if closing and is_last else []


def signed(line: str) -> list[str]:
    """Return the names in a line that holds no more than them, and perhaps a desk or a city."""
    if len(line) > 30 or not is_east_asian(line):
        return []
    line = line.strip(f" {_OPEN}{_CLOSE}")
    names = [name for name in _tokens(line) if not pattern("{desk_endings}$").search(name)]
    is_list = "、" in line and all(len(name) == 3 and _may_be_name(name) for name in names)
    if (any if is_list else all)(map(is_personal_name, names)):
        return names
    return _correspondents(f"({line})")


def is_personal_name(text: str) -> bool:
    """Whether this is a known surname and a given name."""
    text = text.replace(" ", "")
    if not (1 < len(text) < 7 and _may_be_name(text)):
        return False
    if text[0] in words("surnames") and len(text) < 4:
        return True
    return any(text[:size] in words("surnames") and 0 < len(text) - size < 4 for size in (2, 3))


def is_outlet(text: str) -> bool:
    return is_east_asian(text) and bool(pattern("{outlet_endings}$").search(text))


def _may_be_name(text: str) -> bool:
    return (
        bool(pattern(f"[{_LETTER}·]{{2,}}").fullmatch(text))
        and text not in words("not_reporters")
        and not pattern("(?:{desk_endings}|{outlet_endings})$").search(text)
    )


def _tokens(run: str) -> list[str]:
    """Cut a list of names, but not a name that is spaced after its surname."""
    tokens: list[str] = []
    for token in filter(None, pattern(_BETWEEN).split(run)):
        if tokens and tokens[-1] in words("surnames") and len(token) < 4:
            tokens[-1] += f" {token}"
        else:
            tokens.append(token)
    return tokens


def _after_roles(line: str) -> Iterator[str]:
    roles = list(pattern(_ROLE_FIRST).finditer(line))
    for role, stop in zip(roles, [*(role.start() for role in roles), len(line)][1:], strict=True):
        run = pattern(f"{_RUN}*").match(line, role.end(), stop)
        assert run
        rest = line[run.end() :]
        if _credits_a_picture(line[: role.start()]) or pattern(
            rf"[^{_SLASH}]*?[{_SLASH}]?{{after_photographers}}(?![\w{_SLASH}:：=＝])"
        ).match(run[0] + rest[:3]):
            continue
        tokens = _tokens(run[0])
        if len(tokens) > 1 and rest.startswith((":", "：")) and not _filer(tokens[-1], ""):
            tokens.pop()  # the next label
        for index, token in enumerate(tokens):
            if filer := _filer(token, rest):
                if index == 0 or is_personal_name(filer):
                    yield filer
                break
            # Only a name stands between a label and a space or slash, whatever its surname.
            is_set_off = role[1] or rest.startswith(tuple(_SLASH))
            is_listed = index == 0 or f"、{token}" in run[0]
            is_short = (len(token) < 4 or "·" in token) and _may_be_name(token)
            if f"{token}，" in run[0] and not role[1]:
                break  # a sentence about the reporter
            if not (is_personal_name(token) or (is_set_off and is_listed and is_short)):
                break
            yield token


def _filer(token: str, rest: str) -> str | None:
    """Return the name in a run such as "(name) (city) reports", which has nothing between them."""
    verb = pattern(r"(\w+?)(?:\d\d?[日月]\w*|{after_reporters})(?!\w)").match(token + rest[:12])
    parts = verb and verb.end(1) <= len(token) and pattern(_FILED_FROM).fullmatch(verb[1])
    name = parts and (parts[1] or parts[2])
    return name if name and is_personal_name(name) else None


def _before_roles(line: str) -> Iterator[str]:
    start = 0
    for role in pattern(_ROLE_LAST).finditer(line):
        before, start = line[start : role.start()], role.end()
        run = pattern(f"{_RUN}*").match(before[::-1])
        assert run
        tokens = _tokens(run[0][::-1])
        if tokens and pattern("{desk_endings}$").search(tokens[-1]):
            tokens.pop()
        names: list[str] = []
        while tokens and is_personal_name(tokens[-1]) and (not names or len(tokens[-1]) > 2):
            names.insert(0, tokens.pop())
        if names and not _credits_a_picture(before[: before.rfind(names[0])]):
            yield from names


def _correspondents(text: str) -> list[str]:
    """Return the names in a Japanese dateline: "(city = name)"."""
    dateline = pattern(rf"[{_OPEN}][^=＝]{{2,20}}[=＝]({_RUN}+)[{_CLOSE}]").match(text)
    if not dateline or _credits_a_picture(text[: dateline.start(1)]):
        return []
    return [
        name
        for name in _tokens(dateline[1])
        if pattern("[一-鿿々][一-鿿々ぁ-ん ]{2,5}").fullmatch(name)
        and _may_be_name(name.replace(" ", ""))
    ]


def _credits_a_picture(before: str) -> bool:
    label = rf"(?<![\w·・{_SLASH}]){{before_photographers}}[ {_SLASH}|｜:：=＝]*$"
    return bool(pattern(label).search(before[-12:]))
