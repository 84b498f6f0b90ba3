"""Trained models, kept in the workspace by name."""
