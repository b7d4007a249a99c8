"""How well models predict known evolutions, and whether a version may go live."""
