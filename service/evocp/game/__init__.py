"""The game itself: species, names, levels and the CP formula."""
