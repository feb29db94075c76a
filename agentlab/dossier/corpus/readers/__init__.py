"""One reader for each format but PDF. Each is imported only for a corpus that needs it."""
