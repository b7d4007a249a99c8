"""The levels and IVs that one Pokémon could have."""

from typing import Annotated, NotRequired

from typing_extensions import TypedDict

from evocp.errors import ErrorCode, EvocpError
from evocp.game.levels import LEVELS
from evocp.inference.candidates import list_candidates
from evocp.inference.model_id import FORMULA
from evocp.inference.outputs import Provisional, TablesId, Unused
from evocp.inference.prediction import Model, predict
from evocp.inference.request.batch import Batch
from evocp.inference.request.fields import LARGEST, Ivs, about, check_whole, named_ivs

WITHOUT_BEARING = ("evolves_to", "power_up_to", "traded", "weight", "height")


class Candidate(TypedDict):
    """A level, which includes any boost, and IVs that give all that the player sees."""

    level: float
    ivs: Ivs
    chance: float


class CandidateList(TypedDict):
    """The likeliest first. `count` and `level_range` are of them all, whatever the limit."""

    model: TablesId
    species: str
    count: int
    level_range: Annotated[list[float], about("The lowest level and the highest.")]
    candidates: list[Candidate]
    provisional: NotRequired[Provisional]
    unused: NotRequired[Unused]


def candidates_of(model: Model, pokemon: Batch, limit: int) -> CandidateList:
    """`pokemon` has one row, which is refused wherever a prediction would refuse it."""
    domain = model.domain
    if not domain.is_formula:
        detail = f"Only the model {FORMULA} works out the hidden level and IVs."
        raise EvocpError(ErrorCode.INVALID_REQUEST, detail, "model")
    check_whole("limit", limit, 1, LARGEST)
    predictions = predict(model, pokemon)
    for error in predictions.errors.values():
        raise error

    found = list_candidates(predictions.rows, domain.form_table)
    steps, weights = found[:, 1], found[:, -1]
    likeliest, total = found[(-weights).argsort(kind="stable")[:limit]], int(weights.sum())
    form = predictions.rows["form"].item()
    reply = CandidateList(
        model=str(model.id),
        species=domain.rules.form_names[form],
        count=len(found),
        level_range=LEVELS[steps[[0, -1]]].tolist(),
        candidates=[
            Candidate(level=LEVELS.item(step), ivs=named_ivs(*ivs), chance=weight / total)
            for _, step, *ivs, weight in likeliest.tolist()
        ],
    )
    if domain.rules.is_provisional[form]:
        reply["provisional"] = True
    unused = [name for name in WITHOUT_BEARING if pokemon.flag(name).any()]
    if any(pokemon.evolves_to or ()):
        unused.insert(0, "evolves_to")
    if unused:
        reply["unused"] = unused
    return reply
