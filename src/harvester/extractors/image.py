def extract_image(page, title, body):
    return page.absolute(page.metadata.meta.get("og:image"))
