"""One file per command: parse the flags, call the API, render the result."""
