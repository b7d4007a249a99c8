"""Evolving every candidate of a row along each of the row's chains."""

import numpy as np

from evocp.arrays import ABSENT, Arrays, Floats, Ints, Mask, expand
from evocp.game.chains import ANY_IV
from evocp.game.iv_pairs import CODES, PAIR_IVS, code_of
from evocp.game.levels import SQUARES
from evocp.game.rules import Rules
from evocp.inference import plans
from evocp.inference.candidates import Cells, spread
from evocp.inference.checked import CheckedBatch
from evocp.inference.distribution import CP_COLUMNS, summarise
from evocp.inference.outputs import FITS_COLUMNS
from evocp.inference.prior import HIGH_IV, STATUSES, WEIGHTS, status_of
from evocp.inference.targets import leads_by_iv

_IS_HIGH = PAIR_IVS.min(axis=0) >= HIGH_IV


class EvolvedCandidates:
    """The outputs of (row, chain) pairs, filled in a block of cells at a time."""

    def __init__(self, rules: Rules, checked: CheckedBatch, row: Ints, chain: Ints) -> None:
        self._rules, self._checked, self._row, self._chain = rules, checked, row, chain
        self._target = rules.chains.target[chain]
        rules.pairs.fill(self._target)
        self.answered = np.zeros(len(row), dtype=np.bool_)
        self._cps = np.empty((len(CP_COLUMNS), len(row)), dtype=np.int64)
        self._fits = np.empty((len(FITS_COLUMNS), len(row)))
        self._unboosted = np.full(len(row), ABSENT)
        self._has_buddies = False

    def include(self, cells: Cells) -> None:
        """In a loop: for each pair, for each cell of its row, for each candidate in the cell."""
        rules, batch = self._rules, self._checked.batch
        first, stop = self._row.searchsorted((cells.row[0], cells.row[-1] + 1))
        row = self._row[first:stop]
        lowest = cells.row.searchsorted(row)
        boost = plans.boost_at(batch, row, cells.step[lowest])
        pair, at = expand(lowest, cells.row.searchsorted(row, side="right"))
        pair += first
        cells = cells.take(at)
        cell, code = spread(rules, self._checked, cells)
        weight = self._weights(cells, cell, code)

        stamina = plans.planned_ivs(batch, cells.row, cells.stamina)
        if batch.gives("purify"):
            code = code_of(plans.planned_ivs(batch, cells.row[cell], PAIR_IVS[:, code]))
        if (is_open := self._open(pair, stamina, cell, code)) is not None:
            cell, code, weight = cell[is_open], code[is_open], weight[is_open]
        # Where each pair's candidates begin. A pair that has none is not answered.
        ends = cell.searchsorted(pair.searchsorted(np.arange(first, stop + 1)))
        some = (ends[1:] > ends[:-1]).nonzero()[0]
        if not len(some):
            return
        done, starts = first + some, ends[some]
        self.answered[done] = True

        target = self._target[pair]
        product = rules.pairs.products.take((target * CODES).take(cell) + code)
        root = np.sqrt(rules.base[2][target] + stamina) / 10

        def evolved(step: Ints) -> tuple[Ints, Floats]:
            return summarise(product * (root * SQUARES[step]).take(cell), weight, starts)

        step = cells.step if boost is None else cells.step - boost[pair - first]
        step = plans.powered_step(batch, cells.row, plans.purified_step(batch, cells.row, step))
        cps, self._fits[:, done] = evolved(step)
        if boost is not None:
            self._has_buddies = True
            self._unboosted[done] = np.where(boost[some], cps[0], ABSENT)
            cps, _ = evolved(step + boost[pair - first])
        self._cps[:, done] = cps

    def columns(self) -> Arrays:
        columns = dict(zip((*CP_COLUMNS, *FITS_COLUMNS), (*self._cps, *self._fits), strict=True))
        return columns | {"unboosted_cp": self._unboosted} if self._has_buddies else columns

    def _weights(self, cells: Cells, cell: Ints, code: Ints) -> Floats:
        batch = self._checked.batch
        status = status_of(batch)[cells.row] if batch.gives(*STATUSES) else 0
        # For each cell: a candidate's weight if its pair is not high, and if it is.
        both = np.empty((len(cells.row), 2))
        both[:, 0] = WEIGHTS[status, 0, cells.step]
        both[:, 1] = WEIGHTS[status, (cells.stamina >= HIGH_IV) * 1, cells.step]
        weights: Floats = both.take(2 * cell + _IS_HIGH.take(code))
        return weights

    def _open(self, pair: Ints, stamina: Ints, cell: Ints, code: Ints) -> Mask | None:
        """Which candidates can take a chain that goes by the highest IV; None if none does."""
        best_iv = self._rules.chains.best_iv[self._chain[pair]]
        if not (is_bound := best_iv != ANY_IV).any():
            return None
        at, is_open = np.flatnonzero(is_bound[cell]), np.ones(len(cell), dtype=np.bool_)
        ivs = np.vstack([PAIR_IVS[:, code[at]], stamina[cell[at]]])
        is_open[at] = leads_by_iv(best_iv[cell[at]], ivs)
        return is_open
