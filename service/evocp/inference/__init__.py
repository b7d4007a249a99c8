"""From Pokémon to predictions. `predict.predict` is the one path that every interface takes."""
