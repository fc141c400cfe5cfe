"""The SQL store: the only truth about jobs, their text and their results."""
