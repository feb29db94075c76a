"""Step 3: what a clause may be asking of the data, and when it is safer not to guess."""
