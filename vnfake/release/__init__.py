"""What leaves the machine: data set releases, in several formats, and saved models."""

FORMATS = ("parquet", "jsonl", "csv", "xlsx", "txt", "pyg", "graphml")  # see export.WRITERS
