"""Evolutions simulated from today's rules."""

from collections.abc import Collection
from enum import IntEnum

import numpy as np

from evocp.arrays import Ints
from evocp.datasets.examples import Examples
from evocp.game.chains import ANY_IV
from evocp.game.costs import cost_at, cost_factor
from evocp.game.levels import LEVELS, MULTIPLIERS
from evocp.game.rules import Rules
from evocp.game.stats import LUCKY_FLOOR, MAX_IV, all_shown, raw_cp
from evocp.inference.prior import CHANCES, HIGH_IV, STATUSES
from evocp.inference.request.batch import Batch

FIELD_SETS = {"cp": ["cp"], "cp+hp": ["cp", "hp"], "cp+hp+stardust": ["cp", "hp", "stardust"]}
"""What players most often know, and so what models are scored on."""

_STATUS_SHARES = [0.86, 0.05, 0.01, 0.08]  # Ordinary, and then each of STATUSES.
_STATING_A_FLOOR = 0.08
_FLOORS = [1, 2, 3, 4, 4, 5, 10, 10, 10, 10, 12]  # From trades, weather, and raids or eggs.


class Purpose(IntEnum):
    """Each has a random stream of its own, so no seed lets a score meet a training row's draw."""

    FIT = 0
    CALIBRATE = 1
    SCORE = 2
    EVALUATE = 3
    MASK = 4


def simulate(
    rules: Rules, chains: Ints, rows: int, seed: int, purpose: Purpose, *, statuses: bool = False
) -> Examples:
    """Evolutions along `chains`, at levels and IVs as common as in players' boxes.

    With `statuses`, some are shadow, purified or lucky, and some state an `iv_floor`.
    """
    random = np.random.default_rng([seed, purpose])
    chain = random.choice(chains, rows)
    status = random.choice(len(CHANCES), rows, p=_STATUS_SHARES) * statuses
    is_high, step = np.empty((2, rows), dtype=np.int64)
    for number, chances in enumerate(CHANCES):
        own = status == number
        drawn = random.choice(chances.size, own.sum(), p=chances.ravel())
        is_high[own], step[own] = np.unravel_index(drawn, chances.shape)
    flags = {flag: status == number for number, flag in enumerate(STATUSES, 1)}
    flags["shadow"] &= ~rules.is_mega[rules.chains.target[chain]]
    stated = random.choice(_FLOORS, rows) * (random.random(rows) < _STATING_A_FLOOR * statuses)
    floor = np.max([HIGH_IV * is_high, LUCKY_FLOOR * flags["lucky"], stated], axis=0)
    ivs = random.integers(floor, MAX_IV + 1, (3, rows))

    # A Tyrogue takes a branch only if that branch's IV is its highest.
    bound = np.flatnonzero(rules.chains.best_iv[chain] != ANY_IV)
    needed, highest = rules.chains.best_iv[chain[bound]], ivs[:, bound].argmax(axis=0)
    ivs[needed, bound], ivs[highest, bound] = ivs[highest, bound], ivs[needed, bound]
    examples = evolve(rules, chain, step, ivs)
    if not statuses:
        return examples
    numbers = examples.batch.numbers | {name: flag * 1.0 for name, flag in flags.items()}
    price = cost_factor(numbers["lucky"], numbers["shadow"], numbers["purified"])
    paid = {"stardust": np.rint(numbers["stardust"] * price), "iv_floor": stated * 1.0}
    return examples.with_numbers(numbers | paid)


def evolve(rules: Rules, chain: Ints, step: Ints, ivs: Ints) -> Examples:
    """What a player would see of these Pokémon, short of their IVs, and their evolved CP."""
    source, target = rules.chains.source[chain], rules.chains.target[chain]
    stats, multiplier = rules.base[:, source] + ivs, MULTIPLIERS[step]
    seen = {
        "cp": all_shown(raw_cp(stats, multiplier)),
        "hp": all_shown(stats[2] * multiplier),
        "stardust": cost_at(step),
        "level": LEVELS[step],
    }
    numbers = {name: values.astype(np.float64) for name, values in seen.items()}
    batch = Batch(rules.display[source].tolist(), numbers, rules.display[target].tolist())
    evolved = all_shown(raw_cp(rules.base[:, target] + ivs, multiplier))
    return Examples(batch, evolved.astype(np.float64))


def hide_at_random(examples: Examples, seed: int, keeping: Collection[str] = ()) -> Examples:
    """Hide fields as players leave them out: HP, and stardust or level or both."""
    hp, level = np.random.default_rng([seed, Purpose.MASK]).random((2, len(examples)))
    hidden = {"hp": hp >= 0.65, "stardust": level >= 0.4, "level": level <= 0.8}
    return examples.hiding(**{name: rows for name, rows in hidden.items() if name not in keeping})
