"""Companies, keywords and Telegram alerts on top of the poller. Needs the `alerts` extra."""

from harvester.errors import needs_extra

with needs_extra("alerts"):
    from harvester.alerts.companies import Company
    from harvester.alerts.watchlist import Watchlist

__all__ = ["Company", "Watchlist"]
