"""From a queued link to a stored article: download, extract, decide, record."""
