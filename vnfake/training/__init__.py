"""Splits, the one place that hides labels, and stored runs."""
