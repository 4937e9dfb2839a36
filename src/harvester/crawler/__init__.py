"""Poll many sites and deliver each new article once. Needs the `crawl` extra."""

import lazy_loader

from harvester.errors import needs_extra

# The names are in __init__.pyi, and load on first use: worker processes need none of them.
_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    with needs_extra("crawl"):
        return _load(name)
