"""Rendering a body as plain text, Markdown or HTML."""
