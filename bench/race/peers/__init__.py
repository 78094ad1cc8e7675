"""The other libraries. Each offers every way that it has to compute a row, and its best one counts.

All of them read the same input in the row's layout, and give their output in that layout too.
Sessions, plans and conversions to a library's own image type are made before the timing.
"""
