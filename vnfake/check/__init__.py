"""Verdicts on articles, with their evidence, and which articles to label next."""
