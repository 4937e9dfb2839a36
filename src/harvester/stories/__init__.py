"""Telling a copy of an article from a form letter, and from another report of the same event."""

from harvester.stories.comparing import is_copy
from harvester.stories.sketches import Sketch, sketch

__all__ = ["Sketch", "is_copy", "sketch"]
