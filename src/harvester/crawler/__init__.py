"""Poll many sites and deliver each new article once. Needs the `crawl` extra."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from harvester.errors import needs_extra

if TYPE_CHECKING:
    from harvester.crawler.config.settings import Config, Site
    from harvester.crawler.config.yaml_file import ConfigError
    from harvester.crawler.outputs import Output
    from harvester.crawler.poller import Poller
    from harvester.crawler.records import Delivery, Record
    from harvester.crawler.store.database import StoreError

__all__ = ["Config", "ConfigError", "Delivery", "Output", "Poller", "Record", "Site", "StoreError"]

# Loaded on first use: worker processes import this package too, and need none of these.
_MODULES = {
    "Config": "config.settings",
    "ConfigError": "config.yaml_file",
    "Delivery": "records",
    "Output": "outputs",
    "Poller": "poller",
    "Record": "records",
    "Site": "config.settings",
    "StoreError": "store.database",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with needs_extra("crawl"):
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
