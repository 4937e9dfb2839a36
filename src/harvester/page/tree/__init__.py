"""The text-density tree: the one reading of a page's visible text that all extractors share."""

from harvester.page.tree.density import DensityTree
from harvester.page.tree.roles import Role

__all__ = ["DensityTree", "Role"]
