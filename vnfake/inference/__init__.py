"""Verdicts on articles, with their evidence. The rule that gives one is in ``verdict``."""
