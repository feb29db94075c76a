"""Numbers, units and dates as French and English prose writes them."""
