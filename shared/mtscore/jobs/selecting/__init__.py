"""Selecting among the outputs of a stored job."""
