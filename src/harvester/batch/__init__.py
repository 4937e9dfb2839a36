"""Many inputs: files, folders, URLs, WARC archives, Dask and the Common Crawl index."""
