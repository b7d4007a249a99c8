"""A form's best triples of IVs under any CP cap."""

from collections.abc import Mapping
from typing import Annotated, NotRequired

import numpy as np
from typing_extensions import TypedDict

from evocp.game.levels import LEVELS, MULTIPLIERS
from evocp.game.names.lookup import find_form
from evocp.game.ranks import highest_steps, ranking, stats_at, top_step_of
from evocp.game.rules import Rules
from evocp.game.stats import (
    ALL_IVS,
    IV_NAMES,
    LOWEST,
    LUCKY_FLOOR,
    MAX_IV,
    SLACK,
    all_shown,
    raw_cp,
)
from evocp.inference.model_id import tables_id
from evocp.inference.outputs import Provisional, TablesId, Unused
from evocp.inference.request.fields import LARGEST, Ivs, about, check_whole, named_ivs


class RankedIvs(TypedDict):
    """A triple of IVs, with its battle stats at the highest level that is under the cap."""

    rank: Annotated[int, about("By stat product. Ties share the better rank.")]
    ivs: Ivs
    level: float
    cp: int
    percent: Annotated[float, about("Its stat product over rank 1's, from 0 to 100.")]
    attack: float
    defense: float
    hp: int


class RankList(TypedDict):
    """The best first. Of those that tie, the one with the higher attack comes first."""

    model: TablesId
    species: str
    count: Annotated[int, about("How many triples are ranked, from the floor up.")]
    ranks: list[RankedIvs]
    provisional: NotRequired[Provisional]
    unused: NotRequired[Unused]


def list_ranks(
    rules: Rules,
    name: str,
    cap: int,
    level_cap: float | None,
    iv_floor: int,
    ivs: Mapping[str, object] | None,
    limit: int,
) -> RankList:
    """The first `limit` ranks or, with `ivs`, that one. A triple that never fits has none."""
    at, top_step = find_form(rules.names, name), top_step_of(level_cap)
    check_whole("cap", cap, LOWEST, LARGEST)
    check_whole("iv_floor", iv_floor, 0, MAX_IV)
    check_whole("limit", limit, 1, LARGEST)
    form, statuses = rules.forms[at], rules.names.read(name).statuses
    if "lucky" in statuses:
        statuses.remove("lucky")
        iv_floor = max(iv_floor, LUCKY_FLOOR)
    ranks, products = ranking(form, cap, top_step, iv_floor)
    is_wanted = ranks > 0
    if ivs is not None:
        for stat, values in zip(IV_NAMES, ALL_IVS, strict=True):
            check_whole("ivs", ivs.get(stat), iv_floor, MAX_IV)
            is_wanted &= values == ivs[stat]

    # Powering up cannot be undone, so a level must be under the cap whatever the doubt.
    doubt = (1 + SLACK) * (1 + rules.margin[at])
    steps = highest_steps(form, cap, top_step, doubt).clip(0)
    stats, hp = stats_at(form, steps)
    attack, defense, _ = stats * MULTIPLIERS[steps]
    cp, best = all_shown(raw_cp(stats, MULTIPLIERS[steps])), products.max().item()
    order = np.lexsort((-attack, ranks))
    listed = [
        RankedIvs(
            rank=ranks.item(triple),
            ivs=named_ivs(*ALL_IVS[:, triple].tolist()),
            level=LEVELS.item(steps[triple]),
            cp=cp.item(triple),
            percent=round(100 * products.item(triple) / best, 2),
            attack=round(attack.item(triple), 2),
            defense=round(defense.item(triple), 2),
            hp=hp.item(triple),
        )
        for triple in order[is_wanted[order]][:limit].tolist()
    ]
    count = int((ranks > 0).sum())
    reply = RankList(model=tables_id(rules.version), species=form.name, count=count, ranks=listed)
    if rules.is_provisional[at]:
        reply["provisional"] = True
    if statuses:
        reply["unused"] = statuses
    return reply
