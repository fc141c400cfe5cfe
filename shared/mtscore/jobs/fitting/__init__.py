"""The job that searches for metric weights."""
