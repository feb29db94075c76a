"""Dollars, derived from recorded tokens and dated prices."""
