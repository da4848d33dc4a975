"""Raw text to raw text."""
