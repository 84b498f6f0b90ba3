"""Classify Vietnamese news as fake or real from few labels."""

__version__ = "0.2.0.dev0"
