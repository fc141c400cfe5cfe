"""From strings to the arrays of symbols that metrics compare."""
