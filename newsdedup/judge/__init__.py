"""Evidence about a pair of articles, and the trees that weigh it."""
