"""Counting: word alignment, lexicon induction, sentence mining and finding bad pairs."""
