"""From files or a database to checked figures: sources, a recipe, a dataset, queries."""
