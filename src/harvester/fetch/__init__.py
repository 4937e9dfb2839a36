"""The only code that downloads pages."""

import lazy_loader

# The names are in __init__.pyi, and load on first use: the fetchers bring in httpx and asyncio.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
