"""From raw Vietnamese text to words and their weights."""
