"""Reading data sets and files into the corpus."""
