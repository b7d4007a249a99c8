"""Attack and defence IVs as one number, and what each such pair does to a form's CP.

CP is attack × √defence, times a factor that only stamina and level decide. That *product* has 256
values for a form, so it can be tabulated: a pair's *code* is 16 × attack IV + defence IV.
"""

import numpy as np

from evocp.arrays import Floats, Ints
from evocp.game.stats import MAX_IV

PAIR_IVS = np.indices((MAX_IV + 1,) * 2).reshape(2, -1)
"""By code: the attack IV and the defence IV."""
CODES = PAIR_IVS.shape[1]
_BINS = 1024


def code_of(ivs: Ints) -> Ints:
    code: Ints = ivs[0] * (MAX_IV + 1) + ivs[1]
    return code


class PairTables:
    """Flat tables, in which a form's part starts at `form * CODES`. Each is filled at first use."""

    def __init__(self, base: Floats) -> None:
        forms = base.shape[1]
        self._base = base
        self.products = np.zeros(forms * CODES)
        """By code."""
        self.codes = np.zeros(forms * CODES, dtype=np.uint8)
        """In ascending order of product."""
        self._lowest = base[0] * np.sqrt(base[1])
        highest = (base[0] + MAX_IV) * np.sqrt(base[1] + MAX_IV)
        self._bins_per_unit = (_BINS - 2) / (highest - self._lowest)
        self._below_bin = np.zeros(forms * _BINS, dtype=np.uint8)
        self._is_filled = np.zeros(forms, dtype=np.bool_)

    def fill(self, forms: Ints) -> None:
        if self._is_filled[forms].all():
            return
        forms = np.flatnonzero(np.bincount(forms[~self._is_filled[forms]]))
        attack, defense = self._base[:2, forms, None] + PAIR_IVS[:, None]
        products = attack * np.sqrt(defense)
        self.products.reshape(-1, CODES)[forms] = products
        self.codes.reshape(-1, CODES)[forms] = products.argsort(axis=1)
        for form, bins in zip(forms.tolist(), self._bin(forms[:, None], products), strict=True):
            counts = np.bincount(bins + 1, minlength=_BINS)
            self._below_bin.reshape(-1, _BINS)[form] = np.minimum(counts.cumsum(), CODES - 1)
        self._is_filled[forms] = True

    def place(self, form: Ints, product: Floats) -> Ints:
        """Where in `codes` the form's first pair with at least this product lies.

        It is `searchsorted` in each form's own products, started from a table of fine bins.
        """
        origin = form * CODES
        place = origin + self._below_bin.take(form * _BINS + self._bin(form, product))
        is_short = self.products.take(origin + self.codes.take(place)) < product
        at = is_short.nonzero()[0]
        while len(at):
            place[at] += 1
            at = at[place[at] < origin[at] + CODES]
            at = at[self.products[origin[at] + self.codes[place[at]]] < product[at]]
        return place

    def _bin(self, form: Ints, product: Floats) -> Ints:
        bins: Floats = (product - self._lowest[form]) * self._bins_per_unit[form]
        return np.minimum(np.maximum(bins, 0), _BINS - 1).astype(np.int64)
