"""What one header or one cell says. Nothing here looks at a whole table."""
