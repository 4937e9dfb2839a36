"""What a page states about itself for machines: meta tags, JSON-LD and microdata."""

from __future__ import annotations

from harvester.tree import DensityTree
from harvester.tree.tags import CODES
from harvester.urls import absolute


class Metadata:
    def __init__(self, tree: DensityTree) -> None:
        self.meta: dict[str, str] = {}
        for node in (tree.tag == CODES["meta"]).nonzero()[0].tolist():
            element = tree.elements[node]
            name = element.get("property") or element.get("name") or ""
            self.meta.setdefault(name.lower(), element.get("content") or "")
        self.language = tree.elements[0].get("lang")
        self.own_url = absolute(self.meta.get("og:url"), None)
        self.description = self.meta.get("og:description") or self.meta.get("description")
        self.article_body: str | None = None
