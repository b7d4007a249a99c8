"""What Pokémon really became: taking it in, watching it, and fitting the tables to it."""
