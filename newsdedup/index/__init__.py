"""Sketches, LSH buckets and the window of kept articles."""
