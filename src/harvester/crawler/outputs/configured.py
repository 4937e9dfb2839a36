"""The outputs that a config names."""

from __future__ import annotations

import pkgutil
from collections import Counter
from collections.abc import Iterator, Sequence

from harvester.crawler.config.settings import OutputSettings
from harvester.crawler.outputs import Output


def create_outputs(settings: Sequence[OutputSettings]) -> Iterator[Output]:
    """Name each by its kind and place, so that it still catches up once a typo is mended."""
    seen = Counter[str]()
    for each in settings:
        [(kind, output_class)] = each.chosen()
        output = pkgutil.resolve_name(f"{__package__}.{output_class.path}")(getattr(each, kind))
        seen[kind] += 1
        output.name = f"{kind}-{seen[kind]}" if seen[kind] > 1 else kind
        yield output
