"""The job that resamples a scored corpus."""
