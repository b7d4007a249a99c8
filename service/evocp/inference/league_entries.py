"""How far a Pokémon of known IVs can go in each league, how good it is there, and at what cost."""

import numpy as np

from evocp.arrays import ABSENT, Arrays, Ints, Mask
from evocp.game.costs import ETERNATUS, power_up_cost
from evocp.game.leagues import LEAGUE_CAPS
from evocp.game.levels import LEVELS, MULTIPLIERS
from evocp.game.ranks import highest_steps, ranks
from evocp.game.rules import Rules
from evocp.game.stats import raw_cp, shown
from evocp.inference.batch import Batch
from evocp.inference.candidates import Candidates
from evocp.inference.plans import powered_step


class HiddenValues:
    """The range of each row's candidates. A row without any has zeros."""

    def __init__(self, rows: int) -> None:
        self.steps = np.zeros((2, rows), dtype=np.int64)
        """The lowest and the highest."""
        self.ivs = np.zeros((3, rows), dtype=np.int64)
        self.is_certain: Mask = np.zeros(rows, dtype=np.bool_)
        """Whether all its candidates have `ivs`."""

    def include(self, found: Candidates) -> None:
        rows, starts = np.unique(found.row, return_index=True)
        values = np.vstack([found.step, found.ivs])
        lowest, highest = (end.reduceat(values, starts, axis=1) for end in (np.minimum, np.maximum))
        self.steps[:, rows], self.ivs[:, rows] = (lowest[0], highest[0]), lowest[1:]
        self.is_certain[rows] = (lowest[1:] == highest[1:]).all(axis=0)


def league_columns(
    rules: Rules, batch: Batch, hidden: HiddenValues, row: Ints, chain: Ints
) -> Arrays:
    """The outputs under `leagues`, which are ABSENT where the IVs are open or it does not fit."""
    certain = np.flatnonzero(hidden.is_certain[row])
    row, chain, count = row[certain], chain[certain], len(row)
    ivs, target = hidden.ivs[:, row], rules.chains.target[chain]
    stats = rules.base[:, target] + ivs
    lowest, highest = hidden.steps[:, row]

    columns: Arrays = {}
    by_league = zip(LEAGUE_CAPS, highest_steps(stats), ranks(rules, target, ivs), strict=True)
    for league, step, rank in by_league:
        fits = step >= powered_step(batch, row, highest)
        entry = {
            "level": LEVELS[step],
            "cp": shown(raw_cp(stats, MULTIPLIERS[step])),
            "rank": rank,
            **_whole_cost(rules, batch, row, chain, np.minimum(lowest, step), step),
        }
        for name, values in entry.items():
            column = columns[f"{league}_{name}"] = np.full(count, ABSENT, dtype=values.dtype)
            column[certain[fits]] = values[fits]
    return columns


def _whole_cost(
    rules: Rules, batch: Batch, row: Ints, chain: Ints, start: Ints, stop: Ints
) -> Arrays:
    """Of purifying, evolving and powering up. It is ABSENT if any part is not known."""
    lucky, shadow, purified, purify = (
        batch.flag(name)[row].astype(np.int64) for name in ("lucky", "shadow", "purified", "purify")
    )
    shadow, purified = shadow - purify, purified + purify
    traded = lucky | batch.flag("traded")[row]
    form = rules.chains.source[chain]
    powering = power_up_cost(start, stop, lucky, shadow, purified)
    powering[1:, rules.dex[form] == ETERNATUS] = ABSENT

    parts = np.array(
        [powering[:2], rules.chains.costs[:, purified, traded, chain], rules.purifying[:, form]]
    )
    parts[2] *= purify
    stardust, candy = np.where((parts == ABSENT).any(axis=0), ABSENT, parts.sum(axis=0))
    return {"stardust": stardust, "candy": candy, "xl_candy": powering[2]}
