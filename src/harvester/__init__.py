"""Turn any news article, in any language, into its title, summary, date and body."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from harvester.api import aextract, extract
    from harvester.article import Article
    from harvester.batch import Document, Failure, extract_many
    from harvester.errors import (
        HarvesterError,
        InputError,
        LimitError,
        MissingExtraError,
        NotHTMLError,
        SelectorError,
    )
    from harvester.extractors import Dates, DensityBody, Extractors, Found
    from harvester.extractors.kinds import PageKind
    from harvester.fetch import AsyncFetcher, Fetcher, FetchError
    from harvester.formats.blocks import Body
    from harvester.page.page import Page

__all__ = [
    "Article", "AsyncFetcher", "Body", "Dates", "DensityBody", "Document", "Extractors", "Failure",
    "FetchError", "Fetcher", "Found", "HarvesterError", "InputError", "LimitError",
    "MissingExtraError", "NotHTMLError", "Page", "PageKind", "SelectorError", "aextract", "extract",
    "extract_many",
]  # fmt: skip

# Names load on first use, so that a program pays only for the parts it calls.
_HOMES = {
    "api": "aextract extract",
    "article": "Article",
    "batch": "Document Failure extract_many",
    "formats.blocks": "Body",
    "errors": "HarvesterError InputError LimitError MissingExtraError NotHTMLError SelectorError",
    "extractors": "Dates DensityBody Extractors Found",
    "fetch": "AsyncFetcher FetchError Fetcher",
    "extractors.kinds": "PageKind",
    "page.page": "Page",
}
_MODULE_OF = {name: module for module, names in _HOMES.items() for name in names.split()}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
