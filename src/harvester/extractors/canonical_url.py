def extract_canonical_url(page, title, body):
    return next(
        (page.absolute(e.get("href")) for e in page.iter("link") if e.get("rel") == "canonical"),
        None,
    )
