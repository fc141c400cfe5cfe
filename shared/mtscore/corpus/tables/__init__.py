"""Tables of every format, read in pieces with Polars."""
