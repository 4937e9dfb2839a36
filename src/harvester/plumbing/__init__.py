"""Small tools that several packages need. They know nothing of articles."""
