from harvester.tree.tags import CODES


def extract_title(page):
    tree = page.tree
    nodes = ((tree.tag == CODES["h1"]) & (tree.ink > 0)).nonzero()[0]
    og = page.metadata.meta.get("og:title") or page.root.findtext(".//title") or ""
    texts = [tree.texts[tree.first[n]] for n in nodes if tree.first[n] < len(tree)]
    return max(texts, key=lambda t: (t in og) * len(t)) if texts else og.strip() or None
