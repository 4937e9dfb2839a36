"""Many inputs: files, folders, URLs, WARC archives, Dask and the Common Crawl index."""

from harvester.batch.failure import ExtractionError, Failure, ObstacleError
from harvester.batch.many import extract_many
from harvester.page.document import Document

__all__ = ["Document", "ExtractionError", "Failure", "ObstacleError", "extract_many"]
