"""Rich views, HTML pages and charts."""
