"""Translating with live services, and making their outputs a scoring job."""
