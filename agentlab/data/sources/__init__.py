"""From files or a database to tables of text. No column has a meaning yet."""
