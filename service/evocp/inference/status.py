"""A status that is written into a name, as in "Shadow Pidgey"."""

from dataclasses import replace

import numpy as np

from evocp.game.rules import Rules
from evocp.inference.batch import Batch


def with_named_status(rules: Rules, batch: Batch) -> Batch:
    """`batch`, with the flags that its names state. They matter only to what stardust means."""
    if "stardust" not in batch.numbers:
        return batch
    unusual = set(batch.species).difference(rules.names.index)
    statuses = {name: rules.names.split(name).statuses for name in unusual}
    flags = {
        flag: np.fmax(
            batch.column(flag), [flag in statuses.get(name, ()) for name in batch.species]
        )
        for flag in set().union(*statuses.values())
    }
    return replace(batch, numbers=batch.numbers | flags) if flags else batch
