"""The HTTP service: a thin transport over the prediction path and the store."""
