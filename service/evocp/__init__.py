"""Predicts a Pokémon GO creature's Combat Power after evolution.

>>> import evocp
>>> evocp.load("formula").predict("Pidgey", cp=366, hp=81)["evolutions"][0]["species"]
'Pidgeotto'
"""

from typing import TYPE_CHECKING

from evocp.errors import ErrorCode, EvocpError

if TYPE_CHECKING:
    from evocp.library import Predictor, load

__all__ = ["ErrorCode", "EvocpError", "Predictor", "load"]


def __getattr__(name: str) -> object:
    # NumPy loads on first use, which keeps `evocp --help` and `evocp health` quick.
    if name in ("Predictor", "load"):
        from evocp import library

        return getattr(library, name)
    raise AttributeError(f"module 'evocp' has no attribute '{name}'")
