"""The rows of the game's tables."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Any, Literal

GENDERS = {"male": 1, "female": 2}
GENDER_NAMES = {code: name for name, code in GENDERS.items()}
GENDER_SIGNS = {"♀": "female", "♂": "male"}
COSTUME = "Costume"
"""The first label of the form that stands for all of a species' costumes that cannot evolve."""


class _Row:
    """Pickled as a list of its values, so that a column added since then takes its default."""

    def __getstate__(self) -> list[Any]:
        return list(vars(self).values())

    def __setstate__(self, values: list[Any]) -> None:
        type(self).__init__(self, *values)


@dataclass(frozen=True)
class Form(_Row):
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


@dataclass(frozen=True)
class Branch(_Row):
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
    free_if_traded: bool = False


class Stage(IntEnum):
    """How far a request must reach for a target to be listed."""

    NEXT = 0
    LATER = 1
    BY_NAME = 2


Stages = Literal["next", "all"]
STAGES: dict[str, Stage] = {"next": Stage.NEXT, "all": Stage.LATER}
