"""One item of a config's `outputs`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    Field,
    SecretStr,
    model_validator,
)

from harvester.crawler.config.groups import Settings
from harvester.crawler.config.setting_types import (
    LinesPath,
    listed,
)
from harvester.crawler.config.yaml_file import (
    suggest,
)


class KafkaSettings(Settings):
    """`options` are librdkafka's own properties, such as those for TLS and SASL."""

    servers: Annotated[tuple[str, ...], BeforeValidator(listed)]
    topic: str = Field(pattern=r"^[A-Za-z0-9._-]{1,249}$")
    options: dict[str, str | int | bool] = Field({}, repr=False)


@dataclass(frozen=True)
class OutputClass:
    """`module:Class` in `outputs/`. It is imported on first use, and called with its setting."""

    path: str
    in_alerts: bool = False  # then it is there, and gets its whole item and the config


class OutputSettings(Settings):
    """One item of `outputs`. A kind of output is its class, and its line here."""

    jsonl: Annotated[LinesPath | None, OutputClass("jsonl:JsonLinesFile")] = None
    kafka: Annotated[KafkaSettings | None, OutputClass("kafka:KafkaOutput")] = None
    stdout: Annotated[bool, OutputClass("jsonl:StandardOutput")] = False
    notify: Annotated[SecretStr | None, OutputClass("notify:Notify", in_alerts=True)] = None
    match: str | None = None

    def chosen(self) -> list[tuple[str, OutputClass]]:
        """Return the kinds that the item names, with their classes. A valid one names one."""
        return [
            (kind, mark)
            for kind, field in type(self).model_fields.items()
            for mark in field.metadata
            if isinstance(mark, OutputClass) and getattr(self, kind)
        ]

    @classmethod
    def _spelt_out(cls, data: Any) -> Any:
        if data == "stdout":
            return {"stdout": True}
        if isinstance(data, Mapping) and data.get("stdout", False) in (None, {}):
            return {**data, "stdout": True}
        if isinstance(data, str) and "://" in data:  # which may be a secret
            raise ValueError("write a URL as `- notify: URL`")
        if isinstance(data, str) and data not in cls.model_fields:
            raise ValueError(f"unknown output {data!r}: {suggest(data, cls.model_fields)}")
        return {} if isinstance(data, str) else data

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if len(self.chosen()) != 1:
            raise ValueError(
                "each output is one list item: `- stdout`, `- jsonl: FILE`, `- notify: URL` "
                "or `- kafka: {servers: HOST:PORT, topic: NAME}`"
            )
        return self
