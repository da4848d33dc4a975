"""Sentences to ids and back, with nothing lost."""
