"""Releases: the corpus in a form that others can load, cite and check."""
