"""The six features that are built on an evolution's base stats.

At middle IVs, evolving multiplies CP by a constant. High or low IVs bend that: the same few
points count for less on the evolved form's larger stats. So the features say how far CP and HP
lie from what middle IVs would give at the likely level, each times the evolution's sensitivity.

Everything is a logarithm, relative to middle IVs. With L the level's multiplier, w the stamina
and o the attack and defence together, CP reads 2L + o + w/2, and HP reads L + w. Stored models
rest on exactly these figures, so a change needs a new feature set.
"""

from math import exp, inf, log, sqrt
from typing import Annotated, NamedTuple

import numpy as np

from evocp.arrays import Floats, Matrix, Records
from evocp.compiling import entry_point, loop, record_type
from evocp.game.levels import BUDDY_STEPS, MULTIPLIERS, SQUARES, TOP_STEP
from evocp.game.stats import LOWEST, LUCKY_FLOOR, MAX_IV, raw_cp
from evocp.inference.learned.design import SCALE, Scale
from evocp.inference.prior import HIGH_IV, status_of
from evocp.inference.records import Estimates, Row, Rows

FEATURES = {
    "iv_shift": "How far the IVs that CP and HP suggest move the evolved CP. It matters most.",
    "hp_shift": "The part of that which is due to HP.",
    "residual_variance": "The share of the variance that the request leaves unexplained, 0 to 1.",
    "high_iv_shift": "How far high IVs would move the evolved CP, times that share.",
    "reward_shift": "That, times the chance of a raid, an egg or research at this level.",
    "log_multiplier": "The log of the likely level's multiplier: -2.4 at level 1, -0.2 at 50.",
}
_OF_FIELDS = 18
"""CP with or without HP; with nothing, stardust or a level; under a low, high or lucky floor."""
COMBINATIONS = 3 * _OF_FIELDS
"""Those, for three sizes of deviation. An earlier format's fewer quantiles repeat to fill them."""

_WIDTH = len(FEATURES)
_UNKNOWN = 1e9  # The variance of a reading that was not taken.
_LEARNER_VARIANCE = 0.03  # What a learner gets wrong even where the readings leave no doubt.
_FAR = 2.5  # Readings that contradict each other shift the ratio no further than this.
_NEARBY_STEPS = 6
_MIDDLING, _LARGE = 0.04, 0.07  # Deviations. Magikarp's is 0.11, and most species' under 0.03.
_LOG_MULTIPLIERS = np.log(MULTIPLIERS[: TOP_STEP + 1])
_GRID_SPACING = 2e-4
_GRID = _LOG_MULTIPLIERS.searchsorted(np.arange(_LOG_MULTIPLIERS[0], -0.1, _GRID_SPACING))

_Stats = tuple[float, float, float]


class ChainStats:
    """The base stats at the two ends of a chain."""

    attack: float
    defense: float
    stamina: float
    target_attack: float
    target_defense: float
    target_stamina: float
    excess_variance: float
    """Of the log ratio of CPs, beyond what IVs cause. It comes of a target that is not named."""
    margin: float


CHAIN_STATS = record_type(ChainStats)
_StatsTable = Annotated[Records, np.empty(0, CHAIN_STATS)]


class Moments(NamedTuple):
    """How the logs of CP, HP and the ratio of CPs vary with the IVs."""

    cp_var: float
    hp_var: float
    ratio_var: float
    cp_with_hp: float
    ratio_with_cp: float
    ratio_with_hp: float
    high_iv_effect: float
    """What raising every IV by one standard deviation does to the ratio."""


class LikelyLevel(NamedTuple):
    mean: float
    variance: float
    """Of the log of its multiplier."""
    reward_chance: float
    """The chance of an origin that gives only high IVs."""


@entry_point
def make_features(
    estimates: Estimates,
    rows: Rows,
    stats: _StatsTable,
    step_chance: Matrix,
    high_iv_chance: Matrix,
    on_grid: bool,
) -> tuple[Matrix, Records]:
    """The features and the `Scale` of each estimate. The chances are shaped (statuses, steps)."""
    features, scales = np.empty((len(estimates), _WIDTH)), np.empty(len(estimates), SCALE)
    for at in range(len(estimates)):
        pokemon, chain = rows[estimates[at].row], stats[estimates[at].chain]
        steps = (pokemon.first_step, pokemon.last_step)
        steps = _steps_on_grid(pokemon, chain) if on_grid else steps
        status = min(status_of(pokemon), len(step_chance) - 1)
        chances = step_chance[status], high_iv_chance[status]
        for column, value in enumerate(_features(pokemon, chain, steps, chances, scales[at])):
            features[at, column] = min(max(value, -_FAR), _FAR)
        _describe_request(pokemon, chain, scales[at])
    return features, scales


@loop
def _features(
    pokemon: Row,
    chain: ChainStats,
    steps: tuple[int, int],
    chances: tuple[Floats, Floats],
    scale: Scale,
) -> tuple[float, float, float, float, float, float]:
    """A Gaussian regression of the evolution's ratio on the readings, at the likely level."""
    middle = (pokemon.floor + MAX_IV) / 2
    now, after = _source(chain, middle), _target(chain, middle)
    moments, middle_cp = _moments(now, after, pokemon.floor), raw_cp(now, 1.0)

    log_cp, cp_noise = _reading(pokemon.cp, raw_cp(_source(chain, 0.0), MULTIPLIERS[0]))
    cp, hp, hp_noise = log_cp - log(middle_cp), 0.0, _UNKNOWN
    if pokemon.hp > 0:
        log_hp, hp_noise = _reading(pokemon.hp, chain.stamina * MULTIPLIERS[0])
        hp = log_hp - log(now[2])

    # The precision matrix of the two readings, and the level that they suggest.
    cp_var, hp_var, both = moments.cp_var + cp_noise, moments.hp_var + hp_noise, moments.cp_with_hp
    determinant = cp_var * hp_var - both * both
    on_cp, on_both, on_hp = hp_var / determinant, -both / determinant, cp_var / determinant
    by_cp, by_hp = 2 * on_cp + on_both, 2 * on_both + on_hp
    precision = 2 * by_cp + by_hp
    level = _likely_level((by_cp * cp + by_hp * hp) / precision, precision, steps, chances)

    # How far each reading moves the ratio, and the share of its variance that they leave.
    with_cp, with_hp = moments.ratio_with_cp - cp_noise, moments.ratio_with_hp
    cp_gain, hp_gain = on_cp * with_cp + on_both * with_hp, on_both * with_cp + on_hp * with_hp
    scale.baseline = exp(log_cp) * raw_cp(after, 1.0) / middle_cp
    variance = moments.ratio_var + chain.excess_variance + cp_noise + 1 / (12 * scale.baseline**2)
    left = variance - cp_gain * with_cp - hp_gain * with_hp
    left = min((left + (2 * cp_gain + hp_gain) ** 2 * level.variance) / variance, 1.0)
    scale.deviation = deviation = sqrt(variance)
    scale.spread = deviation * sqrt(left + _LEARNER_VARIANCE)

    hp_shift = hp_gain * (hp - level.mean) / deviation
    iv_shift = cp_gain * (cp - 2 * level.mean) / deviation + hp_shift
    high_iv_shift = moments.high_iv_effect * left / deviation
    return iv_shift, hp_shift, left, high_iv_shift, high_iv_shift * level.reward_chance, level.mean


@loop
def _source(chain: ChainStats, iv: float) -> _Stats:
    return chain.attack + iv, chain.defense + iv, chain.stamina + iv


@loop
def _target(chain: ChainStats, iv: float) -> _Stats:
    return chain.target_attack + iv, chain.target_defense + iv, chain.target_stamina + iv


@loop
def _moments(now: _Stats, after: _Stats, floor: int) -> Moments:
    """For IVs that are uniform from `floor` up, and the stats at their middle."""
    iv_variance = ((MAX_IV + 1 - floor) ** 2 - 1) / 12
    # What one IV point of each stat adds to CP, to HP, and to the evolution's ratio.
    on_cp, on_hp = (1 / now[0], 0.5 / now[1], 0.5 / now[2]), 1 / now[2]
    on_ratio = 1 / after[0] - on_cp[0], 0.5 / after[1] - on_cp[1], 0.5 / after[2] - on_cp[2]
    # From a floor of HIGH_IV up, no origin can make high IVs any likelier.
    room = max(1 - floor / HIGH_IV, 0.0)
    return Moments(
        iv_variance * _dot(on_cp, on_cp),
        iv_variance * on_hp * on_hp,
        iv_variance * _dot(on_ratio, on_ratio),
        iv_variance * on_cp[2] * on_hp,
        iv_variance * _dot(on_ratio, on_cp),
        iv_variance * on_ratio[2] * on_hp,
        sqrt(iv_variance) * (on_ratio[0] + on_ratio[1] + on_ratio[2]) * room,
    )


@loop
def _dot(one: _Stats, other: _Stats) -> float:
    return one[0] * other[0] + one[1] * other[1] + one[2] * other[2]


@loop
def _reading(value: float, least_raw: float) -> tuple[float, float]:
    """The mean and variance of the log of the raw values behind a shown one. 10 hides all below."""
    top, bottom = log(value + 1), log(value if value > LOWEST else min(least_raw, LOWEST))
    return (top + bottom) / 2, (top - bottom) ** 2 / 12


@loop
def _likely_level(
    suggested: float, precision: float, steps: tuple[int, int], chances: tuple[Floats, Floats]
) -> LikelyLevel:
    """Weigh each allowed step near the `suggested` log multiplier by how common it is."""
    suggested = min(max(suggested, _LOG_MULTIPLIERS[steps[0]]), _LOG_MULTIPLIERS[steps[1]])
    near = _step_near(suggested)
    total = mean = square = reward = 0.0
    for step in range(max(steps[0], near - _NEARBY_STEPS), min(steps[1] + 1, near + _NEARBY_STEPS)):
        gap = _LOG_MULTIPLIERS[step] - suggested
        weight = chances[0][step] * exp(max(-0.5 * precision * gap * gap, -200.0))
        total += weight
        mean += weight * gap
        square += weight * gap * gap
        reward += weight * chances[1][step]
    mean /= total
    return LikelyLevel(suggested + mean, square / total - mean * mean, reward / total)


@loop
def _step_near(log_multiplier: float) -> int:
    """The first step at or above it, to within the grid's spacing."""
    at = (log_multiplier - _LOG_MULTIPLIERS[0]) / _GRID_SPACING
    return int(_GRID[int(min(max(at, 0.0), len(_GRID) - 1))])


@loop
def _steps_on_grid(pokemon: Row, chain: ChainStats) -> tuple[int, int]:
    """The steps that CP and HP allow, only as finely as `base-stats/1` knows them."""
    worst, best = _source(chain, 0.0), _source(chain, float(MAX_IV))
    lowest = log(pokemon.cp / raw_cp(best, 1.0)) / 2 if pokemon.cp > LOWEST else -inf
    highest = log((pokemon.cp + 1) / raw_cp(worst, 1.0)) / 2
    if pokemon.hp > LOWEST:
        lowest = max(lowest, log(pokemon.hp / best[2]))
    if pokemon.hp > 0:
        highest = min(highest, log((pokemon.hp + 1) / worst[2]))
    first = min(max(_step_near(lowest), pokemon.first_stated), pokemon.last_stated)
    return first, min(max(_step_near(highest + _GRID_SPACING) - 1, first), pokemon.last_stated)


@loop
def _describe_request(pokemon: Row, chain: ChainStats, scale: Scale) -> None:
    """Fill in the rest of `scale`, once its deviation is known."""
    steps = pokemon.last_stated - pokemon.first_stated
    of_level = 2 if steps == 0 else 1 if steps < TOP_STEP else 0
    of_floor = 2 if pokemon.floor >= LUCKY_FLOOR else 1 if pokemon.floor >= HIGH_IV else 0
    scale.combination = of_level + 3 * (pokemon.hp > 0) + 6 * of_floor
    if scale.combination == 0 and scale.deviation >= _MIDDLING:
        # From CP alone, `spread` is too small for species whose IVs matter most.
        scale.combination = _OF_FIELDS * (2 if scale.deviation >= _LARGE else 1)
    scale.doubt = 1 + chain.margin + pokemon.tolerance
    scale.unboosted_share = 0.0
    if pokemon.best_buddy > 0:
        # What the boost adds changes slowly with the level, so the middle one will do.
        step = max((pokemon.first_step + pokemon.last_step) // 2, BUDDY_STEPS)
        scale.unboosted_share = SQUARES[step - BUDDY_STEPS] / SQUARES[step]
