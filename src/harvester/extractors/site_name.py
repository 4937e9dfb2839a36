def extract_site_name(page, title, body):
    return page.metadata.meta.get("og:site_name")
