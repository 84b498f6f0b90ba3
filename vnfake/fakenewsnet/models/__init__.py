"""The graph networks, the text model, and the detector that joins them."""
