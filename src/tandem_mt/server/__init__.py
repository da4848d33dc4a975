"""`tandem serve`: LibreTranslate's API, and a page for people."""
