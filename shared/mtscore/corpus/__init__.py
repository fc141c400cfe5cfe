"""Reading and aligning input, and cutting it into batches."""
