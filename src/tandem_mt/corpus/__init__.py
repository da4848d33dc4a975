"""Files to clean sentences."""
