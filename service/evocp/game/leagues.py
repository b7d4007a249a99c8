"""The leagues that cap CP."""

from typing import Any, Literal

from typing_extensions import TypedDict

LEAGUE_CAPS = {"little": 500, "great": 1500, "ultra": 2500}
"""Each cap is inclusive."""
LeagueName = Literal["little", "great", "ultra"]


def by_league(name: str, value: Any, description: str) -> Any:
    """A TypedDict with a `value` for each league, so that the schema names them."""
    shape = TypedDict(name, dict.fromkeys(LEAGUE_CAPS, value))  # type: ignore[misc]
    shape.__doc__ = description
    return shape
