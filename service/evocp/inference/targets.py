"""Choosing the evolutions to predict for each row."""

import numpy as np

from evocp.arrays import Floats, Ints, Mask, expand
from evocp.errors import ErrorCode, EvocpError, listing, shorten
from evocp.game.chains import ANY_IV, NO_TARGET, Chains
from evocp.game.forms import Stage
from evocp.game.rules import Rules
from evocp.inference.checked import CheckedBatch
from evocp.inference.plans import planned_ivs
from evocp.inference.row_errors import RowErrors


def choose_chains(
    rules: Rules, chains: Chains, checked: CheckedBatch, up_to: Stage, errors: RowErrors
) -> tuple[Ints, Ints]:
    """A (row, chain) pair for each prediction to make, in row order."""
    start, stop = chains.start[checked.form], chains.stop[up_to][checked.form]
    gender = checked.batch.column("gender", 0) if "gender" in checked.batch.numbers else None
    for row, name in enumerate(checked.batch.evolves_to or ()):
        if name and errors.ok[row]:
            try:
                sex = 0 if gender is None else int(gender[row])
                start[row] = find_chain(rules, chains, int(checked.form[row]), name, sex)
                stop[row] = start[row] + 1
            except EvocpError as error:
                errors.add(row, error.with_traceback(None))
    rows, chain = expand(start, stop * errors.ok)
    if checked.batch.evolves_to and checked.batch.gives("shadow"):
        stays_shadow = checked.batch.flag("shadow") & ~checked.batch.flag("purify")
        for row in rows[stays_shadow[rows] & rules.is_mega[chains.target[chain]]].tolist():
            errors.add(row, _invalid("A shadow Pokémon cannot mega-evolve until it is purified."))
        rows, chain = rows[errors.ok[rows]], chain[errors.ok[rows]]
    if gender is None and checked.ivs is None:
        return rows, chain
    is_open = np.ones(len(rows), dtype=np.bool_)
    if gender is not None:
        needed, given = chains.gender[chain], gender[rows]
        is_open &= (needed == given) | (needed * given == 0)
    if checked.ivs is not None:
        is_open &= leads_by_iv(
            chains.best_iv[chain], planned_ivs(checked.batch, rows, checked.ivs[:, rows])
        )
    report_closed(rules, chains, checked, rows[~is_open], chain[~is_open], errors)
    return rows[is_open], chain[is_open]


def leads_by_iv(best_iv: Ints, ivs: Floats | Ints) -> Mask:
    """Whether IVs shaped (3, n) leave each chain open. A tie does, and so do unknown IVs."""
    behind: Mask = ivs[best_iv, np.arange(len(best_iv))] < ivs.max(axis=0)
    return ~behind | np.equal(best_iv, ANY_IV)


def report_closed(
    rules: Rules, chains: Chains, checked: CheckedBatch, rows: Ints, closed: Ints, errors: RowErrors
) -> None:
    """A closed chain is merely left out, unless its row asked for it by name."""
    asked = checked.batch.evolves_to
    for row, at in zip(rows.tolist(), closed.tolist(), strict=True):
        if asked and asked[row]:
            chain = chains.all[at]
            source, target = rules.display[[chain.source, chain.target]]
            errors.add(row, _invalid(f"To become {target}, a {source} must be {chain.condition}."))


def find_chain(rules: Rules, chains: Chains, form: int, name: str, gender: int = 0) -> int:
    """The chain from `form` to the target called `name`. A species alone stands for its forms."""
    if name in rules.names.index and (pair := (form, rules.names.index[name])) in chains.between:
        return chains.between[pair]

    targets = {chains.all[at].target: at for at in chains.of(form)}
    reading = rules.names.read(name)
    meant = list(reading.forms)
    is_plain = any(rules.is_plain(target) and target in targets for target in meant)
    if meant and not reading.names_form and not is_plain:
        kin = [target for dex in reading.species for target in rules.names.by_dex[dex]]
        meant = [target for target in kin if not rules.is_mega[target]]
    found = [targets[target] for target in meant if target in targets]
    if len(found) > 1 and gender:
        found = [at for at in found if chains.all[at].gender in (0, gender)]
    if len(found) == 1:
        return found[0]

    source = rules.display[form]
    if rules.forms[form].is_costume:
        raise _invalid(f"{source} cannot become '{shorten(name)}': this costume cannot evolve.")
    if found:
        options = rules.names.listed([chains.all[at].target for at in found])
        raise _invalid(f"'{name}' is ambiguous. {source} can become {options}.")
    if NO_TARGET in targets:
        raise _invalid(f"This model's data does not say what {source} became: omit evolves_to.")
    options = f"only {listing(rules.display[list(targets)])}" if targets else "nor anything else"
    raise _invalid(f"{source} cannot become '{shorten(name)}', {options}.")


def _invalid(detail: str) -> EvocpError:
    return EvocpError(ErrorCode.INVALID_EVOLUTION, detail, "evolves_to")
