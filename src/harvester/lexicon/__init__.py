"""The words and phrases of each language, one file a language."""
