"""From rows as a user gave them to examples: which form became which."""

from dataclasses import replace

import numpy as np

from evocp.evaluation.examples import Examples
from evocp.game.forms import Stage
from evocp.game.rules import Rules
from evocp.inference import checks
from evocp.inference.batch import Batch
from evocp.inference.identity import identify
from evocp.inference.measures import check_sizes
from evocp.inference.row_errors import RowErrors
from evocp.inference.targets import choose_chains


def resolve(rules: Rules, batch: Batch) -> tuple[Examples, RowErrors]:
    """An example for every row of a batch that has `cp_new`, and the rows that are malformed.

    That the tables rule a row out does not make it malformed: it may be the tables that are wrong.
    """
    errors = RowErrors(batch)
    batch, form = identify(rules, batch, errors)
    checked = checks.check_fields(rules, batch, form, unheeded := RowErrors(batch))
    checked = checks.with_implied_cp(rules, checked, unheeded)
    batch = replace(checked.batch, numbers=checked.batch.numbers | {"cp": checked.cp})
    for field in ("cp", "cp_new"):
        checks.require(batch.column(field), field, errors)
    check_sizes(batch, ["cp", "cp_new", "hp"], errors)

    refusals = RowErrors(batch)
    row, chain = choose_chains(rules, rules.chains, checked, Stage.NEXT, refusals)
    is_only = np.bincount(row, minlength=len(batch))[row] == 1
    targets = np.full(len(batch), None)
    targets[row[is_only]] = rules.display[rules.chains.target[chain[is_only]]]
    for at in (at for at in refusals if errors.ok[at]):
        named = rules.names.read((batch.evolves_to or ())[at] or "").forms
        # An evolution that the tables lack is kept. "Lycanroc" is no such thing, only unclear.
        kin = rules.dex[rules.chains.target[rules.chains.of(form[at])]]
        if len(named) == 1 and (kin == rules.dex[named[0]]).sum() < 2:
            targets[at] = rules.display[named[0]]
        else:
            errors.add(at, refusals[at])

    numbers = {name: values for name, values in batch.numbers.items() if name != "cp_new"}
    resolved = Batch(rules.display[form].tolist(), numbers, targets.tolist())
    return Examples(resolved, batch.column("cp_new")), errors
