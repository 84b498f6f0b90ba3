"""Classify a news item by how it spread: share graphs, GATv2, text baselines and RDF."""
