"""Rubrics, which score any text out of 100."""
