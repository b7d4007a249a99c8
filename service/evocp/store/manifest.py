"""What a stored version says about itself."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from evocp.game.stats import IV_NAMES

FORMAT_VERSION = 3

Parameter = bool | int | float | str | None


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)


class TrainedRecipe(Record):
    """How the model was fitted."""

    algorithm: str
    parameters: dict[str, Parameter] = Field(description="All of them, defaults included.")
    tuned: list[str] = Field(description="The parameters that cross-validation chose.")


class DataOrigin(Record):
    """What the model was fitted to."""

    origin: Literal["simulated", "observed"]
    game: str = Field(description="The edition of the game that the data describes.")
    rows: int
    outcomes: int = Field(default=0, description="Reported outcomes, besides the simulated rows.")
    species: int
    sha256: str


class Scores(Record):
    """Errors in CP, on evolutions that the model was neither fitted nor tuned on."""

    rows: int
    mae: float
    rmse: float
    relative_error: float = Field(description="The mean of |error| / true CP.")
    coverage: float | None = Field(description="The share of true CPs from `low` to `high`.")
    width: float | None = Field(description="The mean of `high` - `low`.")


class HeldOut(Record):
    """The model beside CP times the species' multiplier, on one set of held-out evolutions."""

    name: str
    model: Scores
    baseline: Scores


class Comparison(Record):
    """The model beside another version, on observed evolutions that neither was fitted to."""

    version: int
    model: Scores
    other: Scores


class StatChange(Record):
    """One form whose stats were fitted. Each list is attack, defence and stamina."""

    form: str
    published: list[int]
    fitted: list[int]
    is_pinned: bool = Field(description="The outcomes leave no others. If not, they are estimates.")
    outcomes: int = Field(description="How many, of all its evolutionary line, they rest on.")
    since: datetime = Field(description="The time of the first of those.")

    def __str__(self) -> str:
        both = zip(IV_NAMES, self.published, self.fitted, strict=True)
        moved = ", ".join(f"{name} {was} to {now}" for name, was, now in both if was != now)
        how = "pinned" if self.is_pinned else "estimated"
        source = "1 outcome" if self.outcomes == 1 else f"{self.outcomes:,} outcomes"
        return f"{self.form}: {moved or 'as published'} ({how}, from {source})"


class TablesFit(Record):
    """How tables were fitted to outcomes."""

    published: int = Field(description="The version of the published tables that they depart from.")
    changes: list[StatChange]
    general_since: datetime | None = Field(description="When most species changed, if they did.")
    scores: list[HeldOut] = Field(description="Beside the published tables, on unfitted outcomes.")


class TablesManifest(Record):
    """A stored version of `formula`: a set of the game's tables."""

    format_version: int = FORMAT_VERSION
    created: datetime
    source: str
    fit: TablesFit | None = Field(description="Null for published tables.")
    files: dict[str, str] = Field(default={}, description="Each file's SHA-256.")


class Manifest(Record):
    """A version's recipe, data, scores and file hashes."""

    format_version: int = FORMAT_VERSION
    created: datetime
    recipe: TrainedRecipe
    seed: int
    data: DataOrigin
    rules: int = Field(description="The version of the game's tables at training.")
    feature_set: str
    features: list[str] = Field(description="The columns that the pipeline takes.")
    required_fields: list[str]
    optional_fields: list[str] = Field(description="Fields that the model uses where given.")
    libraries: dict[str, str]
    scores: list[HeldOut]
    comparisons: list[Comparison] = Field(default=[])
    diagnostics: dict[str, float] = Field(description="Figures particular to the algorithm.")
    notes: list[str]
    files: dict[str, str] = Field(default={}, description="Each file's SHA-256.")
