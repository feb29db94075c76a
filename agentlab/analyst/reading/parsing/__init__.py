"""What one cell or one header says. Pure functions, with the words as data in `vocabulary`."""
