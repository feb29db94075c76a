"""Step 2: each clause gets the members, periods and unit that the text around it gives."""
