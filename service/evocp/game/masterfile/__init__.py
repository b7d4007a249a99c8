"""Building the game's tables from a masterfile."""
