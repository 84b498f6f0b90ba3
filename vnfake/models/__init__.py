"""The classifiers, their features, and the one loop that trains networks."""
