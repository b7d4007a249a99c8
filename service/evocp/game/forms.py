"""The rows of the game's tables."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Literal

GENDERS = {"male": 1, "female": 2}
GENDER_NAMES = {code: name for name, code in GENDERS.items()}
GENDER_SIGNS = {"♀": "female", "♂": "male"}
COSTUME = "Costume"
"""The first label of the form that stands for all of a species' costumes that cannot evolve."""


@dataclass(frozen=True, slots=True)
class Form:
    """A species in one of its forms: the thing that has base stats and evolutions."""

    name: str
    dex: int
    attack: int
    defense: int
    stamina: int
    labels: tuple[str, ...]
    """The words that pick this form among its species'."""
    purify_stardust: int | None = None
    purify_candy: int | None = None

    @property
    def is_mega(self) -> bool:
        return self.labels[0].startswith(("Mega", "Primal"))

    @property
    def is_costume(self) -> bool:
        return self.labels[0] == COSTUME


class Way(StrEnum):
    """How a form becomes another. All but the first come only when asked for by name."""

    EVOLUTION = ""
    EVENT = "event"
    FORM_CHANGE = "form change"
    MEGA = "mega"


@dataclass(frozen=True, slots=True)
class Branch:
    """One step from a form to another, both by name."""

    source: str
    target: str
    way: Way = Way.EVOLUTION
    condition: str = ""
    """Empty, a gender, or the IV that must be highest."""
    needs: tuple[str, ...] = ()
    """Items, tasks and the like, in words."""
    candy: int | None = None
    stardust: int = 0


class Stage(IntEnum):
    """How far a request must reach for a target to be listed."""

    NEXT = 0
    LATER = 1
    BY_NAME = 2


Stages = Literal["next", "all"]
STAGES: dict[str, Stage] = {"next": Stage.NEXT, "all": Stage.LATER}
