"""The outputs that a config names."""

from __future__ import annotations

import os
import pkgutil
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from harvester.crawler.config.settings import KafkaSettings, OutputClass, OutputSettings
from harvester.crawler.outputs import Output
from harvester.crawler.store.keys import digest


def create_outputs(settings: Sequence[OutputSettings]) -> Iterator[Output]:
    for name, output_class, setting in _named(settings):
        output = pkgutil.resolve_name(f"{__package__}.{output_class.path}")(setting)
        output.name = name
        yield output


def destinations(settings: Sequence[OutputSettings]) -> dict[str, str]:
    """Return a hash of where each output leads, by its name."""
    return {name: digest(*_place(setting)) for name, _, setting in _named(settings)}


def _named(settings: Sequence[OutputSettings]) -> Iterator[tuple[str, OutputClass, object]]:
    seen = Counter[str]()
    for each in settings:
        [(kind, output_class)] = each.chosen()
        seen[kind] += 1
        yield f"{kind}-{seen[kind]}" if seen[kind] > 1 else kind, output_class, getattr(each, kind)


def _place(setting: object) -> list[str]:
    if isinstance(setting, KafkaSettings):
        return [setting.topic, *sorted(setting.servers)]
    return [os.path.normpath(setting)] if isinstance(setting, Path) else []
