"""Predicting a whole file, and writing the result."""
