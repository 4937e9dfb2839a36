"""The outputs that a config names."""

from __future__ import annotations

from collections.abc import Sequence

from harvester.crawler.config.settings import OutputSettings
from harvester.crawler.outputs import Output
from harvester.crawler.outputs.jsonl import JsonLinesFile, StandardOutput


def create_outputs(settings: Sequence[OutputSettings]) -> list[Output]:
    """Name each by its kind and place, so that it still catches up once a typo is mended."""
    outputs: list[Output] = []

    def name(kind: str) -> str:
        earlier = sum(output.name.startswith(kind) for output in outputs)
        return f"{kind}-{earlier + 1}" if earlier else kind

    for each in settings:
        if each.jsonl:
            outputs.append(JsonLinesFile(name("jsonl"), each.jsonl))
        elif each.kafka:
            from harvester.crawler.outputs.kafka import KafkaOutput

            outputs.append(KafkaOutput(name("kafka"), each.kafka))
        else:
            outputs.append(StandardOutput())
    return outputs
