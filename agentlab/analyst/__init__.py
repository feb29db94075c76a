"""A checked sales report from an export."""
