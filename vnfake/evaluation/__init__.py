"""Comparisons of models, their tables and reports, and the audit of the data."""
