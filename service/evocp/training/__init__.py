"""Fitting, scoring and explaining models.

`recipe`, `parameters`, `child`, `starters` and `jobs` are what the server uses. They never import
scikit-learn: they hand the work to another process.
"""
