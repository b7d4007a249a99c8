"""Fitting base stats to outcomes. It needs SciPy, so a server leaves it to a child process."""
