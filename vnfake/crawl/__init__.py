"""Gathering articles from news sites."""
