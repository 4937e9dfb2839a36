def extract_summary(page, title, body):
    return page.metadata.description
