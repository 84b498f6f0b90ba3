"""Splits, metrics, comparisons and audits: what a score means."""
