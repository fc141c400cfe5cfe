"""The job that scores a corpus."""
