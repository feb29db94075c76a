"""PDF: plain text for the index, and a page's layout only once that page is retrieved."""
