"""Metrics: sufficient statistics per segment, and the formulas that turn their sums into scores."""
