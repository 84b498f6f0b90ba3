"""The K-nearest-neighbour graph of articles."""
