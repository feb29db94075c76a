"""From the groups to `Sales`. Start at `assemble`.

`date_order` reads their dates, `labels` merges spellings, `cuboids` fetches the totals, and
`account` writes the notes.
"""
