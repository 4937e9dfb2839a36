def extract_tags(page, title, body):
    return None
