"""A weight search."""
