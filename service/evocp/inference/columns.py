"""Predictions as flat columns, which is how files and tensors give them."""

import numpy as np

from evocp.arrays import ABSENT, Arrays, Mask
from evocp.game.chains import NO_TARGET
from evocp.game.leagues import LEAGUE_CAPS
from evocp.inference.outputs import OUTPUTS, UNEVOLVED
from evocp.inference.prediction import Predictions
from evocp.inference.records import Estimate

_FIELDS = {"min": "least", "max": "most"}


def to_columns(predictions: Predictions, unnamed: str | None = None) -> Arrays:
    """`row`, and each output that there is, with a value for each evolution.

    A row that is ranked in the leagues has a value for not evolving too. `unnamed` is the
    `evolution` of that, and of a target that the model's data does not name.
    """
    domain, estimates = predictions.model.domain, predictions.estimates
    chains, chain = domain.chains, estimates["chain"]
    is_evolution = chain < chains.staying
    target = np.where(is_evolution, chains.target[chain], NO_TARGET)
    columns = {"row": estimates["row"], "evolution": domain.rules.display[target]}
    columns["evolution"][target == NO_TARGET] = unnamed
    for name, output in OUTPUTS.items():
        field = _FIELDS.get(name, name)
        if field in Estimate.__annotations__ and (domain.is_formula or not output.is_exact):
            columns[name] = estimates[field]
    if (columns["unboosted_cp"] == ABSENT).all():
        del columns["unboosted_cp"]
    columns |= _league_columns(predictions) | {"requires": chains.requires[chain]}
    columns["provisional"] = domain.chain_table["is_provisional"][chain]
    if is_evolution.all():
        return columns
    is_listed = is_evolution | predictions.rows["is_ranked"][estimates["row"]]
    return {name: values[is_listed] for name, values in columns.items()}


def unevolved_columns(predictions: Predictions) -> Arrays:
    """Each of UNEVOLVED. It is ABSENT or false for a row whose reply has no `unevolved`."""
    domain, estimates, rows = predictions.model.domain, predictions.estimates, predictions.rows
    stays = estimates["chain"] >= domain.chains.staying
    own = estimates[stays & rows["shows_unevolved"][estimates["row"]]]
    columns: Arrays = {}
    for name, output in UNEVOLVED.items():
        if output.kind is bool:
            columns[name] = rows["shows_unevolved"] & domain.rules.is_provisional[rows["form"]]
        else:
            columns[name] = np.full(len(rows), ABSENT)
            columns[name][own["row"]] = own[_FIELDS.get(output.name, output.name)]
    return columns


def rows_that_evolve(predictions: Predictions) -> Mask:
    estimates, evolves = predictions.estimates, np.zeros(len(predictions.rows), dtype=np.bool_)
    evolves[estimates["row"][estimates["chain"] < predictions.model.domain.chains.staying]] = True
    return evolves


def _league_columns(predictions: Predictions) -> Arrays:
    """They are ABSENT where the IVs are open, or it does not fit."""
    if (entries := predictions.league_entries) is None:
        return {}
    columns: Arrays = {}
    leagues = list(LEAGUE_CAPS)
    for name, output in OUTPUTS.items():
        if output.is_of_leagues:
            is_own = entries["league"] == leagues.index(output.group[-1])
            columns[name] = np.full(len(predictions.estimates), ABSENT, dtype=output.kind)
            columns[name][entries["estimate"][is_own]] = entries[output.key][is_own]
    return columns
