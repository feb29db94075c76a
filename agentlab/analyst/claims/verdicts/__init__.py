"""Step 4: what the text says is set against what the ledger computes."""
