"""The kinds of page that harvester tells apart."""

from enum import StrEnum


class PageKind(StrEnum):
    """What a page turned out to be."""

    ARTICLE = "article"
    INDEX = "index"
    BOT_CHECK = "bot_check"
    CONSENT_WALL = "consent_wall"
    ERROR_PAGE = "error_page"
    SCRIPT_SHELL = "script_shell"
    EMPTY = "empty"

    @property
    def is_obstacle(self) -> bool:
        """Whether the site sent this in place of the page that was asked for."""
        return self in (PageKind.BOT_CHECK, PageKind.CONSENT_WALL, PageKind.ERROR_PAGE)
