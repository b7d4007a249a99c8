"""Estimating stats where both ends of an evolution have changed, by robust least squares.

A Pokémon's own CP, HP and level tell roughly what its stats are, and the ratio of its two CPs tells
closely how they compare with its target's. That fixes the predictions well and the stats only
roughly, so each form gets margins.
"""

from collections.abc import Iterator, Mapping
from itertools import product

import numpy as np
from scipy.optimize import least_squares

from evocp.arrays import Floats, Ints, Records
from evocp.game.levels import MULTIPLIERS, TOP_STEP
from evocp.game.stats import LOWEST, MAX_IV
from evocp.inference.request.fields import IV_COLUMNS
from evocp.outcomes.fitting.family import Family, FittedStats

_EXPONENTS = np.array([1, 0.5, 0.5])  # Of each stat, in CP.
_HP_BESIDE_CP = np.array([0, 0, 1]) - _EXPONENTS / 2  # In HP over √CP, which no level changes.
_LEAN = 0.8  # Raids, eggs and research lift the mean IV by about this.
# Standard deviations of a stat's log change: in strength, in shape, and between relatives.
_STRENGTH_PRIOR, _SHAPE_PRIOR, _RELATIVE_PRIOR = 0.3, 0.1, 0.12
_LEAST_NOISE = 0.002
_STANDARD_ERRORS, _LEAST_MARGIN = 2.0, 0.003


def estimate_stats(family: Family, stats: Ints, pinned: Mapping[int, Ints] = {}) -> FittedStats:
    """Starting from `stats`. A form without outcomes changes as its relatives do."""
    problem = _Problem(family, stats, pinned)
    change = least_squares(problem.residuals, np.zeros(stats.size), loss="soft_l1").x
    # With stats that are about right, each outcome's candidates tell what its IVs were like.
    problem.infer_ivs(problem.whole(change))
    solution = least_squares(problem.residuals, change, loss="cauchy", f_scale=2)
    change = solution.x

    covariance = np.linalg.inv(solution.jac.T @ solution.jac)
    strength = np.kron(np.identity(len(stats)), _EXPONENTS)
    strength[list(pinned)] = 0
    most_seen = np.bincount([*family.before["form"], *family.after["form"]]).argmax()
    best_known = next(iter(pinned), most_seen)

    def margins(contrasts: Floats) -> Floats:
        errors = np.sqrt(np.einsum("ij,jk,ik->i", contrasts, covariance, contrasts))
        found: Floats = np.expm1(_STANDARD_ERRORS * errors) + _LEAST_MARGIN
        found[list(pinned)] = 0
        return found

    rounded = _best_nearby(problem, problem.whole(change))
    return FittedStats(rounded, margins(strength), margins(strength - strength[best_known]))


class _Problem:
    """Its unknowns are the log of each stat's change. Each residual is in standard deviations."""

    def __init__(self, family: Family, stats: Ints, pinned: Mapping[int, Ints]) -> None:
        self._family, self.start, self.pinned = family, stats, pinned
        # A CP of 10 stands for any below it.
        self._rows = np.flatnonzero((family.before["cp"] > LOWEST) & (family.after["cp"] > LOWEST))
        self._before, self._after = family.before[self._rows], family.after[self._rows]
        given = np.column_stack([self._before[column] for column in IV_COLUMNS])
        floor = self._before["floor"][:, None]
        self._usual_ivs = np.where(given >= 0, given, (floor + MAX_IV) / 2 + _LEAN * (floor == 0))
        self._iv_variance = np.where(given >= 0, 0, ((MAX_IV + 1 - floor) ** 2 - 1) / 12)
        self._likely_ivs = self._usual_ivs
        self._ratio_noise = np.full(len(self._rows), 0.02)

    def whole(self, change: Floats) -> Ints:
        return np.maximum(np.rint(self._stats(change)), 1).astype(np.int64)

    def _stats(self, change: Floats) -> Floats:
        stats: Floats = np.exp(change.reshape(-1, 3)) * self.start
        for form, own in self.pinned.items():
            stats[form] = own
        return stats

    def infer_ivs(self, stats: Ints) -> None:
        matches = self._family.match(stats, nearly=True)[0][self._rows]
        exists = matches["expected"] > 0
        likely = np.column_stack([matches[column] for column in IV_COLUMNS])
        self._likely_ivs = np.where(exists[:, None], likely, self._usual_ivs)
        spread = (matches["most"] - matches["least"]) / np.maximum(matches["expected"], 1) / 4
        self._ratio_noise = np.where(exists, np.hypot(spread, 0.3 / self._before["cp"]), 0.02)

    def residuals(self, change: Floats) -> Floats:
        stats = self._stats(change)
        parts = [change / _STRENGTH_PRIOR, *self._of_shapes(np.log(stats / self.start))]
        parts += [*self._of_readings(stats), *self._of_ratios(stats)]
        every = np.concatenate(parts, axis=None)
        return every[~np.isnan(every)]  # An outcome has none for a field that it lacks.

    def _of_readings(self, stats: Floats) -> Iterator[Floats]:
        """What a Pokémon's CP, HP and level say of its own stats."""
        rows = self._before
        own = stats[rows["form"]] + self._usual_ivs
        # The noise is taken at the stats before the change, or the fit would widen it to gain.
        variance = self._iv_variance / (self.start[rows["form"]] + self._usual_ivs) ** 2
        cp, hp = _log(rows, "cp") + np.log(10), _log(rows, "hp")

        first, last = 2 * np.log(MULTIPLIERS[[rows["first_stated"], rows["last_stated"]]])
        is_stated = rows["last_stated"] - rows["first_stated"] < TOP_STEP
        level = np.where(is_stated, (first + last) / 2, np.nan)
        noise = np.sqrt(variance @ _EXPONENTS**2 + (last - first) ** 2 / 8 + _LEAST_NOISE**2)
        yield (cp - level - np.log(own) @ _EXPONENTS) / np.hypot(noise, 0.3 / rows["cp"])
        noise = np.sqrt(variance @ _HP_BESIDE_CP**2 + _LEAST_NOISE**2)
        yield (hp - cp / 2 - np.log(own) @ _HP_BESIDE_CP) / np.hypot(noise, 0.3 / rows["hp"])

    def _of_ratios(self, stats: Floats) -> Iterator[Floats]:
        """What the change in its CP and HP says of the two forms."""
        before, after, ivs = self._before, self._after, self._likely_ivs
        growth = np.log((stats[after["form"]] + ivs) / (stats[before["form"]] + ivs))
        seen = _log(after, "cp") - _log(before, "cp")
        yield (seen - growth @ _EXPONENTS) / np.hypot(self._ratio_noise, _LEAST_NOISE)
        seen = _log(after, "hp") - _log(before, "hp")
        yield (seen - growth[:, 2]) / np.hypot(0.4 / before["hp"], 0.01)

    def _of_shapes(self, change: Floats) -> Iterator[Floats]:
        yield (change[:, 0] - change[:, 1]) / _SHAPE_PRIOR  # CP hardly tells attack from defence.
        for source, target in self._family.links:
            yield (change[target] - change[source]) / _RELATIVE_PRIOR


def _best_nearby(problem: _Problem, stats: Ints) -> Ints:
    """Rounding one stat moves a CP by up to 1%, which the others' rounding can make up for."""

    def cost(tried: Ints) -> float:
        residuals = problem.residuals(np.log(tried / problem.start))
        return float(np.log1p((residuals / 2) ** 2).sum())

    for form in sorted({*range(len(stats))}.difference(problem.pinned)):
        is_own = np.arange(len(stats))[:, None] == form
        steps = product((0, -1, 1), repeat=3)
        stats = min((np.maximum(stats + is_own * step, 1) for step in steps), key=cost)
    return stats


def _log(rows: Records, reading: str) -> Floats:
    """Of the raw value behind a CP or HP, or NaN if that is not known."""
    found: Floats = np.log(np.where(rows[reading] > LOWEST, rows[reading] + 0.5, np.nan))
    return found
