"""From Pokémon to predictions. `prediction.predict` is the one path that every interface takes."""
