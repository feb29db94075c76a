"""The one code path that applies a recipe, to files in DuckDB or to a table in a database."""
