"""Scores of text against text, and their significance."""
