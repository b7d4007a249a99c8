"""What is predicted for an evolution: the one definition of each output.

JSON has the shape of `Evolution`. Models fill in the flat `OUTPUTS`, which follow from it, and
which are also a file's columns and the tensors.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, NotRequired, get_args

from typing_extensions import TypedDict, get_type_hints, is_typeddict

from evocp.game.leagues import by_league
from evocp.inference.request.fields import about

CONFIDENCE = 0.9
"""The chance that the true CP lies from `low` to `high`."""

Provisional = Annotated[bool, about("Its stats are in dispute, or were fitted and not published.")]
TablesId = Annotated[str, about("The game's tables that it comes from, such as `formula:1`.")]
Unused = Annotated[list[str], about("What was given and had no effect.")]


class Bounds(TypedDict):
    """The evolved CP is certain to lie from `min` to `max`. Only `formula` gives this."""

    min: int
    max: int


class LeagueEntry(TypedDict):
    """At the highest level under the cap. The cost covers purifying, evolving and powering up."""

    level: float
    cp: int
    rank: Annotated[int, about("By stat product, from 1 to 4096.")]
    percent: Annotated[float, about("Its stat product over rank 1's, from 0 to 100.")]
    stardust: NotRequired[Annotated[int, about("Absent where the price is not known.")]]
    candy: NotRequired[Annotated[int, about("Absent where the price is not known.")]]
    xl_candy: NotRequired[int]


if TYPE_CHECKING:
    Fits = dict[str, float]
    Leagues = dict[str, LeagueEntry]
else:
    Fits = by_league(
        "Fits",
        float,
        "The chance of being at or under each league's cap. Only certainty reads 0 or 1.",
    )
    Leagues = by_league("Leagues", NotRequired[LeagueEntry], "Each league that it fits.")


class Evolution(TypedDict):
    """One evolution's predicted CP. `low` to `high` is a 90% interval."""

    species: Annotated[str | None, about("Null if the model's data does not name it.")]
    cp: int
    low: int
    high: int
    bounds: NotRequired[Bounds]
    fits: NotRequired[Fits]
    requires: NotRequired[Annotated[str, about("What it takes besides candy.")]]
    unboosted_cp: NotRequired[Annotated[int, about("Without a best buddy's boost, as `fits` is.")]]
    provisional: NotRequired[Provisional]
    leagues: NotRequired[Leagues]


@dataclass(frozen=True)
class Output:
    group: tuple[str, ...]
    key: str
    """Where it lies in an `Evolution`."""
    kind: type
    is_optional: bool
    """Whether an `Evolution` leaves it out where its column has no value."""

    @property
    def name(self) -> str:
        """`evolution`, `cp`, `min`, `fits_great`, `great_rank`."""
        if self.key == "species":
            return "evolution"
        return "_".join(key for key in (*self.group, self.key) if key not in ("bounds", "leagues"))

    @property
    def heading(self) -> str:
        """Its column in a result, beside the input's own `cp`."""
        return "predicted_cp" if self.name == "cp" else self.name

    @property
    def is_of_leagues(self) -> bool:
        """Whether it is given only on request."""
        return "leagues" in self.group

    @property
    def is_exact(self) -> bool:
        """Whether it needs the hidden values, so that only `formula` gives it."""
        return bool(self.group)


def _flatten(shape: Any, keys: tuple[str, ...] = ()) -> Iterator[Output]:
    for key, hint in get_type_hints(shape).items():
        if is_typeddict(hint):
            yield from _flatten(hint, (*keys, key))
        else:
            is_optional = key in shape.__optional_keys__ or "leagues" in keys
            yield Output(keys, key, (get_args(hint) or [hint])[0], is_optional)


OUTPUTS = {output.name: output for output in _flatten(Evolution)}
UNEVOLVED = {"unevolved": OUTPUTS["cp"]} | {
    f"unevolved_{name}": OUTPUTS[name] for name in ("min", "max", "provisional")
}
"""The outputs that have a value for each row, not for each evolution."""
