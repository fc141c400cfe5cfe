"""A significance test."""
