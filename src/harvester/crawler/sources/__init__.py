"""Finding article links in feeds, sitemaps and index pages."""
