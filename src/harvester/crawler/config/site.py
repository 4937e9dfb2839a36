"""One item of a config's `sites`. Durations are in seconds."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    Field,
    PrivateAttr,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from harvester.crawler.config.groups import Settings
from harvester.crawler.config.plugins import load_extractors
from harvester.crawler.config.secrets import Secrets, secrets_in
from harvester.crawler.config.setting_types import (
    CronText,
    Headers,
    LinkTemplate,
    Patterns,
    Period,
    Proxy,
    Seconds,
    Selectors,
    SelectorText,
    WebUrl,
    ZoneName,
    beside_config,
)
from harvester.crawler.store.keys import digest
from harvester.errors import InputError
from harvester.plumbing.urls import key_text


class Site(Settings):
    """One home page, section, feed or sitemap, and how to read it."""

    url: WebUrl
    name: Annotated[str, Field(min_length=1, max_length=255)] | None = None
    every: Period = 60.0
    cron: CronText | None = None
    links: SelectorText | None = None
    link_template: LinkTemplate | None = None
    include: Patterns = ()
    exclude: Patterns = ()
    depth: int = Field(1, ge=1, le=5)
    selectors: Selectors = Field(default_factory=dict)
    extractors: str | None = None
    render: bool = False
    attachments: bool = False
    headers: Headers = Field(default_factory=dict, repr=False)
    proxy: Proxy | None = None
    timezone: ZoneName | None = None
    max_age: Period | None = None
    max_image_age: Seconds | None = None
    fetch: Literal["content", "image", "nothing"] = "content"
    backfill: int = Field(100, ge=0)
    retries: int = Field(3, ge=0)
    quiet_after: Period = 86400.0

    _secrets: Secrets = PrivateAttr(default_factory=Secrets)
    _secret_headers: dict[str, str] = PrivateAttr(default_factory=dict)

    @property
    def secrets(self) -> Secrets:
        """What the environment put in `url` and `link_template`."""
        return self._secrets

    @property
    def secret_headers(self) -> dict[str, str]:
        """The `headers` that hold something from the environment."""
        return self._secret_headers

    @cached_property
    def source(self) -> str:
        """The name that the site's articles carry."""
        return self.name or urlsplit(self.url).hostname or ""

    @cached_property
    def address(self) -> str:
        """The URL without any user name, password or secret."""
        return self.secrets.mask(key_text(self.url))

    @cached_property
    def key(self) -> str:
        """What the store knows the site by. It outlasts a change of any setting but `url`."""
        return digest(key_text(self.url))

    @classmethod
    def _spelt_out(cls, data: Any) -> Any:
        return {"url": data} if isinstance(data, str) else data

    @field_validator("extractors")
    @classmethod
    def _importable(cls, path: str, info: ValidationInfo) -> str:
        try:
            load_extractors(path, beside_config(Path(), info))
        except InputError as error:
            raise ValueError(str(error)) from None
        return path

    @model_validator(mode="wrap")
    @classmethod
    def _with_secrets(
        cls, data: Any, validate: ValidatorFunctionWrapHandler, info: ValidationInfo
    ) -> Any:
        site = validate(data)
        if fillings := (info.context or {}).get("fillings"):
            urls = (cls._spelt_out(data).get(key) for key in ("url", "link_template"))
            found = (each for url in urls if url for each in secrets_in(url, fillings.get(url, ())))
            site._secrets = Secrets(frozenset(found))
            site._secret_headers = {k: v for k, v in site.headers.items() if v in fillings}
        return site

    @model_validator(mode="after")
    def _one_schedule(self) -> Self:
        if self.cron and "every" in self.model_fields_set:
            raise ValueError("give either `every` or `cron`, not both")
        return self
