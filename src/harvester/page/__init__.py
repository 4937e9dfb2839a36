"""From a document to the parsed page that extractors read."""
