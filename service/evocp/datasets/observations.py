"""A user's evolutions, made ready to train or score on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from evocp.arrays import Ints, Mask
from evocp.datasets.examples import Examples
from evocp.datasets.simulation import evolve
from evocp.errors import ErrorCode, EvocpError, shorten
from evocp.game.rules import Rules
from evocp.inference.candidates import list_candidates
from evocp.inference.domain import Domain
from evocp.inference.formula import formula_of
from evocp.inference.prediction import checked_rows, note_faults, prepare, sole_evolutions
from evocp.inference.records import Fault
from evocp.inference.request.batch import Batch
from evocp.inference.request.fields import IV_COLUMNS, Role, field_names
from evocp.inference.request.identity import identify
from evocp.inference.request.row_errors import RowErrors, check_sizes, require_measures
from evocp.sheets.rows import read_batch
from evocp.sheets.sheet import Sheet


@dataclass(frozen=True)
class Observations:
    examples: Examples
    numbers: Ints
    """Each example's row in what the user gave, from 1."""
    left_out: dict[int, str]
    """By that number, why a row is not among the examples."""
    from_ivs: bool = False
    """Whether the evolved CPs were worked out from a box's IVs, and not seen."""
    reporters: Sequence[str] = ()
    """Their names, by the code in the column `reporter`."""

    @property
    def omissions(self) -> list[str]:
        return [f"Row {row} was left out: {why}" for row, why in sorted(self.left_out.items())]

    def without(self, reasons: dict[int, str]) -> "Observations":
        """Leave out the examples at these places."""
        kept: Mask = np.ones(len(self.numbers), dtype=np.bool_)
        kept[list(reasons)] = False
        more = {int(self.numbers[at]): reason for at, reason in reasons.items()}
        examples, left_out = self.examples.take(kept), self.left_out | more
        return replace(self, examples=examples, numbers=self.numbers[kept], left_out=left_out)


def read_observations(rules: Rules, sheet: Sheet, required: Sequence[str] = ()) -> Observations:
    """A file with `cp_new` is taken as it is. Any other is a box, and needs IVs."""
    for field in required:
        sheet.columns.require(field)
    needed = {"cp", "cp_new", *required}
    batch = read_batch(rules, sheet, needed)
    if not sheet.columns.gives("cp_new"):
        return _from_box(rules, batch, required)
    for row, error in sorted(batch.errors.items()):
        if error.code == ErrorCode.INVALID_FILE and error.field in (*needed, None):
            raise _invalid(f"Row {row + 1}: {error}", error.field)
    return observe(rules, batch, required)


def observe(rules: Rules, batch: Batch, required: Sequence[str] = ()) -> Observations:
    """The usable rows of a batch that has a `cp_new` column."""
    examples, errors = resolve(rules, batch)
    require_measures(examples.batch, required, errors)
    for plan in field_names(Role.PLAN):
        errors.flag(examples.batch.rows_giving(plan), plan, f"Only formula can follow {plan}.")
    every = Observations(examples, np.arange(len(batch)) + 1, {})
    return every.without({row: error.detail for row, error in errors.items()})


@lru_cache(maxsize=2)
def any_game(rules: Rules) -> Domain:
    """It checks Pokémon as far as that needs no base stats."""
    domain = Domain(rules.undisputed, ())
    domain.is_formula, domain.form_table["has_exact_stats"] = True, False
    domain.form_table["highest_cp"] = domain.form_table["highest_hp"] = np.inf
    return domain


def resolve(rules: Rules, batch: Batch) -> tuple[Examples, RowErrors]:
    """Which form became which in each row of a batch that has `cp_new`, and the rows' errors.

    That the tables rule a row out is no error: it may be the tables that are wrong. A name that
    they lack is one, but only of a row that has no other.
    """
    naming, domain = RowErrors(batch), any_game(rules)
    named, forms = identify(rules, batch, naming)
    cp = np.where(naming.ok, checked_rows(domain, named, forms)["cp"], batch.numbers["cp"])
    named = replace(named, numbers=named.numbers | {"cp": cp})
    errors = RowErrors(batch)
    for field in ("cp", "cp_new"):
        detail = f"{field} is missing."
        errors.flag(np.isnan(named.column(field)), field, detail, ErrorCode.MISSING_FIELD)
    check_sizes(named, ["cp", "cp_new", "hp", "hp_new"], errors)

    deciding = named.numbers.keys() & {"cp", "gender", *IV_COLUMNS}  # Which evolutions are open.
    checked = prepare(domain, replace(named, numbers={one: named.numbers[one] for one in deciding}))
    sole = sole_evolutions(domain, checked.estimates)
    targets = np.full(len(batch), None)
    targets[sole["row"]] = rules.display[rules.chains.target[sole["chain"]]]
    note_faults(domain, checked)
    is_refused = np.isin(checked.rows["fault"], [Fault.NO_SUCH_TARGET, Fault.CLOSED_TARGET])
    for at in np.flatnonzero(is_refused & errors.ok).tolist():
        target = (batch.evolves_to or ())[at] or ""
        meant = rules.names.read(target).forms
        kin = rules.dex[rules.chains.target[rules.chains.of(forms[at])]]
        if not meant:
            detail = f"Unknown target '{shorten(target)}'."
            errors.add(at, EvocpError(ErrorCode.UNKNOWN_SPECIES, detail, "evolves_to"))
        # An evolution that the tables lack is kept. "Lycanroc" is no such thing, only unclear.
        elif len(meant) == 1 and (kin == rules.dex[meant[0]]).sum() < 2:
            targets[at] = rules.display[meant[0]]
        else:
            errors.add(at, checked.errors[at])
    for at in naming:
        errors.add(at, lambda row: naming[row])

    numbers = {name: values for name, values in named.numbers.items() if name != "cp_new"}
    resolved = Batch(rules.display[forms].tolist(), numbers, targets.tolist())
    return Examples(resolved, batch.column("cp_new")), errors


def _from_box(rules: Rules, box: Batch, required: Sequence[str]) -> Observations:
    """The next stages of each Pokémon whose IVs, and so whose level, are certain."""
    domain = formula_of(rules).domain
    checked = prepare(domain, box)
    require_measures(box, required, errors := note_faults(domain, checked))
    ivs = np.array([checked.rows[column] for column in IV_COLUMNS])
    with_ivs = np.flatnonzero(errors.ok & (ivs.sum(axis=0) >= 0))
    found = list_candidates(checked.rows[with_ivs], domain.form_table)
    counts, step = np.zeros((2, len(box)), dtype=np.int64)
    np.add.at(counts, with_ivs[found[:, 0]], 1)
    step[with_ivs[found[:, 0]]] = found[:, 1]
    estimates = checked.estimates[checked.estimates["chain"] < rules.chains.staying]
    row, chain = estimates["row"], estimates["chain"]
    certain = counts[row] == 1
    if not certain.any():
        detail = "The file has no 'cp_new' column, and no evolvable Pokémon with IVs instead."
        raise _invalid(detail, "cp_new")

    left_out = {at + 1: "Its IVs or its level are not certain." for at in row[~certain].tolist()}
    left_out |= {at + 1: error.detail for at, error in errors.items()}
    row = row[certain]
    examples = evolve(rules, chain[certain], step[row], ivs[:, row].astype(np.int64))
    measures = {name: box.column(name)[row] for name in required if name != "hp"}
    examples = examples.with_numbers(examples.batch.numbers | measures)
    return Observations(examples, row + 1, left_out, from_ivs=True)


def _invalid(detail: str, field: str | None = None) -> EvocpError:
    return EvocpError(ErrorCode.INVALID_FILE, detail, field)
