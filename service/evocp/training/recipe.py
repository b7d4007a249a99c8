"""What to train, checked before any work starts."""

from collections.abc import Callable
from enum import StrEnum
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from evocp.errors import ErrorCode, EvocpError, from_validation, listing, shorten
from evocp.inference.model_id import FORMULA, NAME, NAME_RULE
from evocp.store.manifest import Parameter
from evocp.training.parameters import PARAMETERS, Parameters

STARTERS = tuple(PARAMETERS)
"""Each algorithm has a starter model of its own name."""
_SIMULATED_ROWS = 60_000

Progress = Callable[[float, str], None]
"""Told the share of the work done, and what comes next."""

if TYPE_CHECKING:
    Algorithm = str
else:
    Algorithm = StrEnum("Algorithm", (*STARTERS, FORMULA))


class Recipe(BaseModel):
    """What to train."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    algorithm: Algorithm
    name: str | None = Field(
        default=None, description="The algorithm's by default. Observed rows need one of their own."
    )
    parameters: dict[str, Parameter] = Field(default={}, max_length=50)
    features: list[Literal["hp", "weight", "height"]] = Field(
        default=[],
        max_length=3,
        description="Columns of the observed rows that requests must give.",
    )
    tune: bool = Field(default=False, description="Choose unset parameters by cross-validation.")
    promote: bool = Field(
        default=False, description="Make the new version live, if the gate passes it."
    )
    force: bool = Field(default=False, description="Make it live even if the gate refuses it.")
    outcomes: bool = Field(default=False, description="Learn from the stored outcomes too.")
    seed: int = Field(default=0, ge=0, lt=2**32)
    simulated_rows: int = Field(default=_SIMULATED_ROWS, ge=100, le=1_000_000)

    @property
    def model_name(self) -> str:
        return str(self.algorithm) if self.name is None else self.name

    def check(self, *, observed: bool) -> None:
        """Raise unless the recipe is sound, and suits its kind of data."""
        if observed and self.outcomes:
            raise _invalid("Use observed rows or the stored outcomes, not both.", "outcomes")
        if self.algorithm == FORMULA:
            for field in ("name", "parameters", "features", "tune", "seed", "simulated_rows"):
                if getattr(self, field) not in (Recipe.model_fields[field].default, FORMULA):
                    raise _invalid(f"{field} has no effect on {FORMULA}.", field)
            return
        self._check_name(observed)
        if observed and self.simulated_rows != _SIMULATED_ROWS:
            raise _invalid("simulated_rows has no effect with observed rows.", "simulated_rows")
        if not observed and self.features:
            detail = "features picks columns of observed rows, and none were given."
            raise _invalid(detail, "features")
        if not observed and self.parameters.get("per_species"):
            detail = "per_species needs observed rows: a simulated model serves unseen species too."
            raise _invalid(detail, "parameters")
        self.full_parameters()

    def full_parameters(self) -> Parameters:
        """Those that were set, checked, and the algorithm's defaults for the rest."""
        kind = PARAMETERS[self.algorithm]
        if unknown := [shorten(key) for key in self.parameters if key not in kind.model_fields]:
            known = listing(kind.model_fields, "and")
            detail = f"{self.algorithm} has no parameter '{unknown[0]}'. It has {known}."
            raise _invalid(detail, "parameters")
        try:
            return kind.model_validate(self.parameters)
        except ValidationError as error:
            findings = error.errors()
            key = findings[0]["loc"][0]
            reasons = (found["msg"] for found in findings if found["loc"][0] == key)
            reason = ", or: ".join(reasons).removeprefix("Value error, ")
            raise _invalid(f"Parameter {key}: {reason}.", "parameters") from None

    def _check_name(self, observed: bool) -> None:
        name = self.model_name
        if not NAME.fullmatch(name):
            raise _invalid(f"'{shorten(name)}' cannot name a model. Use {NAME_RULE}.", "name")
        if observed and self.name is None:
            detail = "A model of observed evolutions needs a name of its own (--name)."
            raise _invalid(detail, "name")
        if name in (FORMULA, *STARTERS) and (observed or name != self.algorithm):
            detail = f"The name '{name}' belongs to a built-in model. Choose another."
            raise _invalid(detail, "name")


def read_recipe(**fields: Any) -> Recipe:
    """A recipe from the fields that are not None."""
    try:
        return Recipe(**{name: value for name, value in fields.items() if value is not None})
    except ValidationError as error:
        raise from_validation(error) from None


def _invalid(detail: str, field: str) -> EvocpError:
    return EvocpError(ErrorCode.INVALID_RECIPE, detail, field)
