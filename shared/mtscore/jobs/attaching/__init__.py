"""Attaching human judgments and outside metrics to a job that has been scored."""
