"""The algorithms that compare two runs of symbols."""
