"""Pages that a site sends in place of the one asked for, told by what they say to the visitor."""

from __future__ import annotations

from harvester.extractors.kinds import PageKind
from harvester.lexicon import pattern

# What such a page calls itself. It must be the whole of a title, or of one part of it.
_TITLES = {
    PageKind.BOT_CHECK: "{bot_check_titles}",
    PageKind.CONSENT_WALL: "{consent_titles}",
    PageKind.ERROR_PAGE: r"(?:(?:http |server )?{error_labels}\W{0,3})?"
    r"(?:(?:4[01]\d|429|451|5[0-3]\d|10[0-2]\d)\W{0,3})?(?:{apologies}\W{1,3})?{error_titles}?",
}
# What such a page says to the visitor, anywhere in its few words.
_PHRASES = {
    PageKind.BOT_CHECK: "{bot_check_phrases}",
    PageKind.ERROR_PAGE: "{error_phrases}",
    PageKind.CONSENT_WALL: r"{consent_phrases}|{uses_cookies}\w+ .{0,40}cookie",
    PageKind.SCRIPT_SHELL: r"{before_javascript}\W{0,2}javascript"
    r"|javascript\W{0,2}(?:\w+ ){0,4}{after_javascript}|^{loading}\W*$",
}
REASONS = {
    PageKind.BOT_CHECK: "asks the visitor to prove to be human",
    PageKind.CONSENT_WALL: "holds only a request for consent",
    PageKind.ERROR_PAGE: "reports an error",
    PageKind.SCRIPT_SHELL: "has no text until its scripts run",
}


def kind_titled(title: str) -> PageKind | None:
    """Return the kind of page that has just this title."""
    words = title.lower().strip(" .…!?！？。:")
    if not 2 < len(words) < 50:
        return None
    return next((kind for kind, form in _TITLES.items() if pattern(form).fullmatch(words)), None)


def kind_saying(text: str) -> PageKind | None:
    """Return the kind of page that says something in `text`."""
    words = text.lower()
    return next((kind for kind, form in _PHRASES.items() if pattern(form).search(words)), None)
