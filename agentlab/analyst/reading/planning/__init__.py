"""What each column is for, decided on the sample. Start at `plan`.

`columns` profiles them. The amount is then a set of `wide` period columns or a `measure`: the
column that `revenue` picks, or one of the `products`, both tested by `arithmetic`. `timeline`,
`dimensions` and `currency` share out the other columns.
"""
