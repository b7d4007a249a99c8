"""Evolutions whose result is known: simulated, from a file or reported, and judged once."""
