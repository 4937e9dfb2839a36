def extract_date(page, title, body):
    return (lambda s: s and __import__("datetime").datetime.fromisoformat(s))(
        page.metadata.meta.get("article:published_time")
    ) or None
