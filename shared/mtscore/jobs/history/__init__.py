"""Corpus scores across tagged jobs: by test set, and over the values of a tag."""
