"""One service, through Apprise. Its URL is a secret, so nothing that Apprise says gets out."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from harvester.crawler.config.yaml_file import ConfigError
from harvester.errors import HarvesterError, needs_extra

with needs_extra("alerts"):
    import apprise

_TALKERS = ("apprise", "urllib3", "requests", "requests_oauthlib", "oauthlib")
_STATUS = re.compile(r"error=([1-5]\d\d)\b")
_overheard: ContextVar[list[str] | None] = ContextVar("overheard", default=None)


class ServiceError(HarvesterError):
    """A message was not taken. `status` is HTTP's, or 0 if there is none."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class Service:
    def __init__(self, url: str) -> None:
        self._apprise = apprise.Apprise(asset=apprise.AppriseAsset(async_mode=False))
        with _hushed():
            is_known = self._apprise.add(url.strip())
        # With two, a failure of one would repeat the message on the other.
        if not is_known or len(self._apprise) != 1:
            raise ConfigError(
                "`notify` takes one Apprise URL, such as slack://..., mailtos://... or, for a "
                "webhook, jsons://HOST/PATH; this one, which is not shown, is unknown or incomplete"
            )
        plugin = self._apprise[0]
        self.longest: int = plugin.body_maxlen
        self.is_mail = type(plugin).__name__ == "NotifyEmail"
        # On its way from text to Markdown, Apprise would escape the dots of our link.
        is_markdown = plugin.notify_format == "markdown" or "format=markdown" in url.lower()
        self._format = apprise.NotifyFormat.MARKDOWN if is_markdown else apprise.NotifyFormat.TEXT
        self._name = str(plugin.service_name)

    def send(self, text: str) -> None:
        """Send a message whose first line is its title, or raise ServiceError. This blocks."""
        title, _, body = text.partition("\n")
        with _hushed() as said:
            if self._apprise.notify(body.strip() or title, title, body_format=self._format):
                return
        if status := _STATUS.search("\n".join(said)):
            raise ServiceError(f"the {self._name} service answered {status[1]}", int(status[1]))
        raise ServiceError(f"the {self._name} service cannot be reached, or refused the message")


@contextmanager
def _hushed() -> Iterator[list[str]]:
    """Collect what this thread's libraries log, which others' use of them keeps logging."""
    for name in list(logging.root.manager.loggerDict):
        if name.partition(".")[0] in _TALKERS:
            logging.getLogger(name).addFilter(_is_public)
    said: list[str] = []
    token = _overheard.set(said)
    try:
        yield said
    finally:
        _overheard.reset(token)


def _is_public(record: logging.LogRecord) -> bool:
    if (said := _overheard.get()) is not None:
        said.append(record.getMessage())
    return said is None
