"""What the commands do, as typed functions."""
