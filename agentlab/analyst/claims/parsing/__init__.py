"""Step 1: a sentence becomes mentions, then clauses in which each name has a role."""
