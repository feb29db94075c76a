"""The report as code writes it: facts, sentences, tables and chart data."""
