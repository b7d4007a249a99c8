"""From rows as a user gave them to examples: which form became which."""

from dataclasses import replace

import numpy as np

from evocp.errors import ErrorCode
from evocp.evaluation.examples import Examples
from evocp.game.rules import Rules
from evocp.inference.domain import Domain
from evocp.inference.prediction import CheckedBatch, note_faults, prepare
from evocp.inference.records import Fault
from evocp.inference.request.batch import Batch
from evocp.inference.request.fields import IV_COLUMNS
from evocp.inference.request.identity import identify
from evocp.inference.request.row_errors import RowErrors, check_sizes


def in_any_game(rules: Rules, batch: Batch) -> CheckedBatch:
    """The batch, checked as far as that needs no base stats."""
    domain = Domain(rules, ())
    domain.is_formula, domain.form_table["has_exact_stats"] = True, False
    domain.form_table["highest_cp"] = domain.form_table["highest_hp"] = np.inf
    checked = prepare(domain, batch)
    note_faults(domain, checked)
    return checked


def resolve(rules: Rules, batch: Batch) -> tuple[Examples, RowErrors]:
    """An example for every row of a batch that has `cp_new`, and the rows that are malformed.

    That the tables rule a row out does not make it malformed: it may be the tables that are wrong.
    """
    errors = RowErrors(batch)
    batch, _ = identify(rules, batch, errors)
    cp = in_any_game(rules, batch).rows["cp"]
    batch = replace(batch, numbers=batch.numbers | {"cp": cp.copy()})
    for field in ("cp", "cp_new"):
        missing = np.isnan(batch.column(field))
        errors.flag(missing, field, f"{field} is missing.", ErrorCode.MISSING_FIELD)
    check_sizes(batch, ["cp", "cp_new", "hp"], errors)

    deciding = {"cp", "gender", *IV_COLUMNS}
    bare = replace(batch, numbers={n: v for n, v in batch.numbers.items() if n in deciding})
    _, rows, estimates, refusals = in_any_game(rules, bare)
    form, row, chain = rows["form"], estimates["row"], estimates["chain"]
    is_only = np.bincount(row, minlength=len(batch))[row] == 1
    targets = np.full(len(batch), None)
    targets[row[is_only]] = rules.display[rules.chains.target[chain[is_only]]]
    for at in (
        at
        for at in refusals
        if at not in errors and rows["fault"][at] in (Fault.NO_SUCH_TARGET, Fault.CLOSED_TARGET)
    ):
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
