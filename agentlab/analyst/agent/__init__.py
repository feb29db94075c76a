"""What a model is shown, what it may run, and what is kept of its answer."""
