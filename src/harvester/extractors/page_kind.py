def extract_page_kind(page, title, body):
    return "article" if body.blocks else "empty"
