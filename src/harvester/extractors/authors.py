def extract_authors(page, title, body):
    return None
