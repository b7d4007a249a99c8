"""A row's gender, which may be in its own column, in the name or in the form."""

from collections.abc import Sequence
from math import nan

import numpy as np

from evocp.arrays import Floats
from evocp.errors import ErrorCode, EvocpError, shorten
from evocp.game.forms import GENDERS
from evocp.game.names.words import key
from evocp.game.rules import Rules
from evocp.sheets.block import Block

_NEITHER = {"", "genderless", "unknown", "n", "u"}


def settle_gender(
    rules: Rules, block: Block, names: Sequence[str], numbers: dict[str, Floats]
) -> dict[int, str]:
    """Add to `numbers` what `names` say, as "Male Combee" does. Gives notes on unread cells."""
    stated = numbers.get("gender", np.full(len(block), nan))
    codes = {
        name: GENDERS[word]
        for name in set(names)
        for word in rules.names.split(name).form
        if word in GENDERS
    }
    if codes:
        named = np.array([codes.get(name, nan) for name in names])
        numbers["gender"] = np.where(np.isnan(stated), named, stated)
        # An app reads the gender from the screen, and only guesses the form.
        is_both = (np.abs(stated - named) > 0) & (not block.sheet.columns.is_export)
        for row in np.flatnonzero(is_both).tolist():
            error = EvocpError(ErrorCode.INVALID_FILE, "The row gives both genders.", "gender")
            block.errors.setdefault(row, error)
    texts = block.text("gender")
    return {
        row: f"The gender '{shorten(texts[row])}' was not understood."
        for row in np.flatnonzero(np.isnan(stated)).tolist()
        if texts[row] and key(texts[row]) not in _NEITHER
    }
