"""evocp as a Python library."""

import os
from collections.abc import Mapping
from typing import Any

from evocp.errors import ErrorCode, EvocpError
from evocp.game.forms import Stages
from evocp.inference.candidate_list import CandidateList, candidates_of
from evocp.inference.learned import Learned
from evocp.inference.learned.design import Design
from evocp.inference.model_id import parse_reference
from evocp.inference.prediction import Model, note_faults, predict, prepare, read_options
from evocp.inference.rank_list import RankList, list_ranks
from evocp.inference.replies import BatchPrediction, Prediction, batch_reply, single_replies
from evocp.inference.request.frames import ManyPokemon, read_pokemon
from evocp.settings import Settings, read_settings
from evocp.store.registry import Registry, open_registry


class Predictor:
    """One version of one model. It takes the service's fields and returns its replies, as dicts."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.id = str(model.id)

    def __repr__(self) -> str:
        return f"<Predictor {self.id}>"

    def predict(
        self,
        species: str,
        cp: int | None = None,
        *,
        stages: Stages = "next",
        leagues: bool = False,
        level_cap: float | None = None,
        **fields: Any,
    ) -> Prediction:
        """One Pokémon's evolutions. Raises EvocpError if it is unknown or cannot exist."""
        batch = read_pokemon([{"species": species, "cp": cp, **fields}])
        options = read_options(stages, leagues, level_cap)
        (reply,) = single_replies(predict(self._model, batch, options))
        if isinstance(reply, EvocpError):
            raise reply
        return reply

    def predict_batch(
        self,
        pokemon: ManyPokemon,
        *,
        stages: Stages = "next",
        leagues: bool = False,
        level_cap: float | None = None,
    ) -> BatchPrediction:
        """A result for each Pokémon. One that is unknown or cannot exist gets an `error`.

        `pokemon` is dicts or a DataFrame, in which NaN means not given.
        """
        options = read_options(stages, leagues, level_cap)
        return batch_reply(predict(self._model, read_pokemon(pokemon), options))

    def candidates(
        self, species: str, cp: int | None = None, *, limit: int = 100, **fields: Any
    ) -> CandidateList:
        """The levels and IVs that one Pokémon could have, the likeliest first."""
        batch = read_pokemon([{"species": species, "cp": cp, **fields}])
        return candidates_of(self._model, batch, limit)

    def ranks(
        self,
        species: str,
        *,
        cap: int = 1500,
        level_cap: float | None = None,
        iv_floor: int = 0,
        ivs: Mapping[str, int] | None = None,
        limit: int = 10,
    ) -> RankList:
        """A species' best IVs under a CP cap or, with `ivs`, the rank of those."""
        return list_ranks(self._model.domain.rules, species, cap, level_cap, iv_floor, ivs, limit)

    def design(self, pokemon: ManyPokemon) -> Design:
        """The `features` that this version's pipeline takes, a row for each evolution.

        The result's `to_cp` turns the pipeline's output into CP.
        """
        if not isinstance(self._model, Learned):
            raise EvocpError(ErrorCode.INVALID_REQUEST, f"{self.id} is not a trained model.")
        checked = prepare(self._model.domain, read_pokemon(pokemon))
        for error in note_faults(self._model.domain, checked).values():
            raise error
        return self._model.domain.design(checked)


def load(
    model: str | None = None,
    *,
    store: str | os.PathLike[str] | None = None,
    rules: str | os.PathLike[str] | None = None,
) -> Predictor:
    """A model by `name` or `name:version`. A starter that the store lacks is trained first.

    Whatever is not given comes from the `EVOCP_` variables, as it does for the service.
    """
    settings = read_settings(store=store, rules=rules)
    return Predictor(use_model(open_registry(settings), settings, model))


def use_model(registry: Registry, settings: Settings, reference: str | None) -> Model:
    """The model for `reference`, or the default one, trained first if it is a missing starter."""
    reference = reference or settings.default_model
    try:
        return registry.get(reference)
    except EvocpError:
        from evocp.jobs.starters import ensure_starters

        ensure_starters(registry.store, [parse_reference(reference)[0]])
        return registry.get(reference)
