"""Verdicts on articles, with their evidence."""
