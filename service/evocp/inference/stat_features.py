"""Features for today's game, built on the two forms' base stats.

At middle IVs, evolving multiplies CP by a constant. High or low IVs bend that: the same few
points count for less on the evolved form's larger stats. So the features say how far CP and HP
lie from what middle IVs would give at the likely level, each times the evolution's sensitivity.

Everything is a logarithm, relative to middle IVs. With L the level's multiplier, w the stamina
and o the attack and defence together, CP reads 2L + o + w/2, and HP reads L + w.
"""

import numpy as np

from evocp.arrays import Arrays, Floats, Ints
from evocp.game.levels import MULTIPLIERS, TOP_STEP
from evocp.game.rules import Rules
from evocp.game.stats import LOWEST, MAX_IV, MIDDLE_IV, evolution_multiplier, raw_cp
from evocp.inference.checks import Seen
from evocp.inference.design import Design
from evocp.inference.model import Today

_IV_VARIANCE = ((MAX_IV + 1) ** 2 - 1) / 12
_LOG_MULTIPLIERS = np.log(MULTIPLIERS)
_POWERS = np.array([[2], [1]])  # Of the multiplier, in CP and in HP.
_UNKNOWN = 1e9  # The variance of a reading that was not taken.
_LEARNER_DOUBT = 0.03  # What a learner gets wrong even where the readings leave no doubt.
_FAR = 2.5  # Readings that contradict each other pull no further than this many units.

# For each step, the steps around it among which the true one is sought, shaped (window, steps).
_WINDOWS = np.arange(TOP_STEP + 1) + np.arange(-6, 6)[:, None]

# Looking a step up on a fine grid is several times quicker than searching for it.
_GRID_SPACING = 2e-4
_GRID = _LOG_MULTIPLIERS.searchsorted(np.arange(_LOG_MULTIPLIERS[0], -0.1, _GRID_SPACING))


class StatFeatures(Today):
    name = "base-stats/1"
    combinations: tuple[str, ...] = (
        "cp",
        "cp+stardust",
        "cp+level",
        "cp+hp",
        "cp+hp+stardust",
        "cp+hp+level",
    )

    def __init__(self, rules: Rules, arrays: Arrays) -> None:
        super().__init__(rules)
        self.columns = ["pull", "hp_pull", "doubt", "high_iv_pull", "reward_pull", "level"]
        self._arrays = {name: arrays[name] for name in ("step_chance", "high_iv_chance")}
        by_step = np.array([_LOG_MULTIPLIERS, arrays["step_chance"], arrays["high_iv_chance"]])
        self._windows = by_step.take(_WINDOWS, axis=1, mode="clip")
        self._windows[1] *= (_WINDOWS >= 0) & (_WINDOWS <= TOP_STEP)
        self._constants = _path_constants(rules)

    def arrays(self) -> Arrays:
        return self._arrays

    def design(self, seen: Seen, row: Ints, path: Ints) -> Design:
        constants = self._constants.take(path, axis=1)
        weakest, middle, strongest, least = constants[:8].reshape(4, 2, len(path))
        multiplier, cp_var, shared_var, hp_var, cp_link, hp_link, own_var, lean = constants[8:]

        # A shown value stands for a range of raw ones; 10 for everything up to it.
        values = np.array([seen.cp[row], seen.hp[row]])
        top = np.log(values + 1)
        bottom = np.where(values > LOWEST, np.log(values), least)
        has_hp = values[1] > 0
        cp_read, hp_read = (top + bottom) / 2 - middle
        cp_noise, hp_noise = (top - bottom) ** 2 / 12
        hp_read, hp_noise = np.where(has_hp, hp_read, 0), np.where(has_hp, hp_noise, _UNKNOWN)

        # The steps at which some IVs could give each reading, as near as the request allows.
        lowest = np.fmax(*(np.where(values > LOWEST, bottom - strongest, -np.inf) / _POWERS))
        highest = np.fmin(*((top - weakest) / _POWERS))
        first, last = seen.first[row], seen.last[row]
        span = last - first
        first = np.minimum(np.maximum(_step_from(lowest), first), last)
        last = np.maximum(np.minimum(_step_from(highest + _GRID_SPACING) - 1, last), first)

        # The two readings' precision matrix.
        cp_var, hp_var = cp_var + cp_noise, hp_var + hp_noise
        determinant = cp_var * hp_var - shared_var * shared_var
        p_cp, p_shared, p_hp = hp_var / determinant, -shared_var / determinant, cp_var / determinant

        by_cp, by_hp = 2 * p_cp + p_shared, 2 * p_shared + p_hp
        sharpness = 2 * by_cp + by_hp
        suggested = (by_cp * cp_read + by_hp * hp_read) / sharpness
        level, level_var, reward = self._likely_level(suggested, sharpness, first, last)

        cp_link, own_var = cp_link - cp_noise, own_var + cp_noise
        cp_gain, hp_gain = p_cp * cp_link + p_shared * hp_link, p_shared * cp_link + p_hp * hp_link
        baseline = np.exp(cp_read + middle[0]) * multiplier
        own_var += 1 / (12 * baseline * baseline)
        doubt = own_var - cp_gain * cp_link - hp_gain * hp_link
        doubt += (2 * cp_gain + hp_gain) ** 2 * level_var
        doubt = np.minimum(doubt / own_var, 1)

        unit = np.sqrt(own_var)
        hp_pull = hp_gain * (hp_read - level) / unit
        pull = cp_gain * (cp_read - 2 * level) / unit + hp_pull
        lean = lean * doubt / unit
        features = np.array([pull, hp_pull, doubt, lean, lean * reward, level])
        features = np.minimum(np.maximum(features, -_FAR), _FAR).T

        combination = has_hp * 3 + (span < TOP_STEP) + (span == 0)
        return Design(features, baseline, unit, unit * np.sqrt(doubt + _LEARNER_DOUBT), combination)

    def _likely_level(
        self, suggested: Floats, sharpness: Floats, first: Ints, last: Ints
    ) -> tuple[Floats, Floats, Floats]:
        """The mean and variance of L, and the chance of an origin that gives only high IVs.

        Each allowed level near the `suggested` one counts by how near and how common it is.
        """
        lowest, highest = _LOG_MULTIPLIERS[first], _LOG_MULTIPLIERS[last]
        suggested = np.minimum(np.maximum(suggested, lowest), highest)
        centre = _step_from(suggested)
        gap, weight, high_iv = self._windows.take(centre, axis=2)
        weight *= (gap >= lowest) & (gap <= highest)
        gap -= suggested
        squared = gap * gap
        nearness = np.maximum(squared * (-0.5 * sharpness), -200)
        weight *= np.exp(nearness, out=nearness)
        total = weight.sum(axis=0)
        mean, square, reward = (
            np.einsum("wn,wn->n", weight, x) / total for x in (gap, squared, high_iv)
        )
        return suggested + mean, square - mean * mean, reward


def _step_from(level: Floats) -> Ints:
    """The first step at or above each log multiplier, to within the grid's spacing."""
    at = np.minimum(np.maximum((level - _LOG_MULTIPLIERS[0]) / _GRID_SPACING, 0), len(_GRID) - 1)
    steps: Ints = _GRID[at.astype(np.int64)]
    return steps


def _path_constants(rules: Rules) -> Floats:
    """What `design` needs to know of each path, shaped (16, paths)."""
    source, target = rules.base[:, rules.paths.source], rules.base[:, rules.paths.target]
    now, after = source + MIDDLE_IV, target + MIDDLE_IV
    # What one IV point of each stat adds to CP, to HP, and to the evolution's ratio.
    exponents = np.array([[1], [0.5], [0.5]])
    on_cp, on_hp = exponents / now, np.array([[0], [0], [1]]) / now
    on_ratio = exponents / after - on_cp

    def covariance(one: Floats, other: Floats) -> Floats:
        products: Floats = (one * other).sum(axis=0)
        return _IV_VARIANCE * products

    return np.array(
        [
            *(
                np.log(at)
                for stats in (source, now, source + MAX_IV)
                for at in (raw_cp(stats, 1.0), stats[2])
            ),
            np.log(np.minimum(raw_cp(source, MULTIPLIERS[0]), LOWEST)),
            np.log(np.minimum(source[2] * MULTIPLIERS[0], LOWEST)),
            evolution_multiplier(source, target),
            covariance(on_cp, on_cp),
            covariance(on_cp, on_hp),
            covariance(on_hp, on_hp),
            covariance(on_ratio, on_cp),
            covariance(on_ratio, on_hp),
            covariance(on_ratio, on_ratio),
            np.sqrt(_IV_VARIANCE) * on_ratio.sum(axis=0),
        ]
    )
