"""The pass over every row. Start at `aggregate`.

`query` writes its SQL, which leaves out those of the `suspects` that prove to be `total_rows`.
"""
