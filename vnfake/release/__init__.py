"""Exports of the corpus and its graph."""
