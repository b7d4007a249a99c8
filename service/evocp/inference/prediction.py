"""The one prediction path."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from evocp.arrays import Ints, Records
from evocp.errors import ErrorCode, EvocpError
from evocp.game.forms import STAGES, Stage
from evocp.game.ranks import top_step_of
from evocp.inference.domain import Domain
from evocp.inference.model_id import FORMULA, ModelId
from evocp.inference.records import BLANK_ROW, Fault
from evocp.inference.request.batch import Batch
from evocp.inference.request.checks import check_rows, choose_chains
from evocp.inference.request.faults import explain_fault, refuse_other_species
from evocp.inference.request.fields import Role, field_names
from evocp.inference.request.identity import identify, named_chains
from evocp.inference.request.row_errors import RowErrors, require_measures

_PLANS = field_names(Role.PLAN)
_NEEDS_FORMULA = f"needs the hidden level and IVs, which only the model {FORMULA} works out."


class Options(NamedTuple):
    """What a request asks for, of all its rows."""

    up_to: Stage = Stage.NEXT
    leagues: bool = False
    level_cap: float | None = None
    reverts_megas: bool = False
    """Whether a mega that does not evolve is taken for the form to which it returns."""


class CheckedBatch(NamedTuple):
    """A batch that has been held to a domain."""

    batch: Batch
    rows: Records
    """A `Row` for each Pokémon."""
    estimates: Records
    """An `Estimate` for each chain that is open to a row without a fault, in the rows' order."""
    errors: RowErrors


class Model(Protocol):
    id: ModelId
    signature: dict[str, str]
    """The keys that say what made a reply: `model`, and perhaps `tables`."""
    quick_rows: int
    """Up to this many rows take a few milliseconds, whatever they hold."""

    @property
    def domain(self) -> Domain: ...

    def estimate(self, checked: CheckedBatch, options: Options) -> tuple[Records, Records | None]:
        """The estimates that prove possible, filled in; and their league entries, if asked for."""


class Predictions(NamedTuple):
    """The fields of a `CheckedBatch`, once a model has filled in its estimates."""

    model: Model
    batch: Batch
    rows: Records
    estimates: Records
    league_entries: Records | None
    errors: RowErrors


def predict(model: Model, batch: Batch, options: Options = Options()) -> Predictions:  # noqa: B008
    """Every row's evolutions, or the reason that it has none to give."""
    check_options(model, options)
    checked = prepare(model.domain, batch, options)
    estimates, league_entries = model.estimate(checked, options)
    note_faults(model.domain, checked)
    return Predictions(
        model, checked.batch, checked.rows, estimates, league_entries, checked.errors
    )


def prepare(domain: Domain, batch: Batch, options: Options = Options()) -> CheckedBatch:  # noqa: B008
    """Find what each row names, check it, and choose its chains. Training starts here too."""
    errors = RowErrors(batch)
    batch, forms = identify(domain.rules, batch, errors)
    chains = named_chains(domain, batch, forms) if batch.evolves_to else None
    return check_batch(domain, batch, forms, chains, errors, options)


def check_batch(
    domain: Domain,
    batch: Batch,
    forms: Sequence[int],
    chains: Sequence[int] | None,
    errors: RowErrors,
    options: Options = Options(),  # noqa: B008
) -> CheckedBatch:
    """`prepare`, for rows whose forms, and any chains that they name, are known."""
    for plan in _PLANS:
        if plan in batch.numbers and not domain.is_formula:
            detail = f"{plan} {_NEEDS_FORMULA}"
            errors.flag(batch.rows_giving(plan), plan, detail, ErrorCode.INVALID_REQUEST)
    if domain.is_own_game:
        refuse_other_species(domain, np.array(forms, dtype=np.int64), errors)
        require_measures(batch, domain.required, errors)
    rows = checked_rows(domain, batch, forms)
    if errors:
        rows["fault"][list(errors)] = Fault.ALREADY_WORDED
    if chains is not None:
        rows["named_chain"] = chains
    all_stages = options.up_to is Stage.LATER
    estimates = choose_chains(
        rows, domain.form_table, domain.chain_table, all_stages, options.leagues
    )
    if options.reverts_megas:
        staying, form = domain.chains.staying, rows["form"][estimates["row"]]
        stays = estimates["chain"] >= staying
        estimates["chain"][stays] = staying + domain.chains.base_form[form[stays]]
        rows["shows_unevolved"] |= domain.rules.is_mega[rows["form"]]
    return CheckedBatch(batch, rows, estimates, errors)


def checked_rows(domain: Domain, batch: Batch, forms: Sequence[int] | Ints) -> Records:
    """A `Row` for each Pokémon, with what its fields imply, or else its fault."""
    rows = BLANK_ROW.repeat(len(forms))
    rows["form"] = forms
    for name, values in batch.numbers.items():
        if name in domain.columns:
            rows[name] = values
    check_rows(rows, domain.form_table, domain.is_formula, domain.lucky_floor)
    return rows


def note_faults(domain: Domain, checked: CheckedBatch) -> RowErrors:
    """The batch's errors, with one added for each fault that the loops have found."""
    for row in checked.rows["fault"].nonzero()[0].tolist():
        checked.errors.add(row, partial(explain_fault, domain, checked.batch, checked.rows))
    return checked.errors


def sole_evolutions(domain: Domain, estimates: Records) -> Records:
    """The estimates of the rows that have exactly one evolution."""
    estimates = estimates[estimates["chain"] < domain.chains.staying]
    sole: Records = estimates[np.bincount(estimates["row"])[estimates["row"]] == 1]
    return sole


def read_options(stages: object, leagues: object = False, level_cap: object = None) -> Options:
    if not isinstance(stages, str) or stages not in STAGES:
        raise EvocpError(ErrorCode.INVALID_REQUEST, "stages is 'next' or 'all'.", "stages")
    if not isinstance(leagues, bool):
        raise EvocpError(ErrorCode.INVALID_REQUEST, "leagues is true or false.", "leagues")
    if not isinstance(level_cap, int | float | None):
        raise EvocpError(ErrorCode.INVALID_REQUEST, "level_cap is a number.", "level_cap")
    return Options(STAGES[stages], leagues, level_cap)


def check_options(model: Model, options: Options) -> None:
    if options.leagues and not model.domain.is_formula:
        raise EvocpError(ErrorCode.INVALID_REQUEST, f"leagues {_NEEDS_FORMULA}", "leagues")
    if options.level_cap is not None and not options.leagues:
        detail = "level_cap has no effect without leagues."
        raise EvocpError(ErrorCode.INVALID_REQUEST, detail, "level_cap")
    if options.level_cap is not None:
        top_step_of(options.level_cap)
