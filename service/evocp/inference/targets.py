"""Choosing the evolutions to predict for each row."""

import numpy as np

from evocp.arrays import Floats, Ints, Mask, expand
from evocp.errors import ErrorCode, EvocpError, listing, shorten
from evocp.game.forms import Stage
from evocp.game.paths import ANY_IV, NO_TARGET, Paths
from evocp.game.rules import Rules
from evocp.inference.checks import Seen
from evocp.inference.problems import Problems


def choose_paths(
    rules: Rules, paths: Paths, seen: Seen, up_to: Stage, problems: Problems
) -> tuple[Ints, Ints]:
    """A (row, path) pair for each prediction to make, in row order."""
    start, stop = paths.start[seen.form], paths.stop[up_to][seen.form]
    gender = seen.batch.column("gender", 0) if "gender" in seen.batch.numbers else None
    for row, name in enumerate(seen.batch.evolves_to or ()):
        if name and problems.ok[row]:
            try:
                sex = 0 if gender is None else int(gender[row])
                start[row] = find_path(rules, paths, int(seen.form[row]), name, sex)
                stop[row] = start[row] + 1
            except EvocpError as error:
                problems.add(row, error.with_traceback(None))
    rows, path = expand(start, stop * problems.ok)
    if gender is None and seen.ivs is None:
        return rows, path
    is_open = np.ones(len(rows), dtype=np.bool_)
    if gender is not None:
        needed, given = paths.gender[path], gender[rows]
        is_open &= (needed == given) | (needed * given == 0)
    if seen.ivs is not None:
        is_open &= leads_by_iv(paths.best_iv[path], seen.ivs.take(rows, axis=1))
    report_closed(rules, paths, seen, rows[~is_open], path[~is_open], problems)
    return rows[is_open], path[is_open]


def leads_by_iv(best_iv: Ints, ivs: Floats | Ints) -> Mask:
    """Whether IVs shaped (3, n) leave each path open. A tie does, and so do unknown IVs."""
    behind: Mask = ivs[best_iv, np.arange(len(best_iv))] < ivs.max(axis=0)
    return ~behind | np.equal(best_iv, ANY_IV)


def report_closed(
    rules: Rules, paths: Paths, seen: Seen, rows: Ints, closed: Ints, problems: Problems
) -> None:
    """A closed path is merely left out, unless its row asked for it by name."""
    asked = seen.batch.evolves_to
    for row, at in zip(rows.tolist(), closed.tolist(), strict=True):
        if asked and asked[row]:
            path = paths.all[at]
            source, target = rules.display[[path.source, path.target]]
            problems.add(
                row, _invalid(f"To become {target}, a {source} must be {path.requirement}.")
            )


def find_path(rules: Rules, paths: Paths, form: int, name: str, gender: int = 0) -> int:
    """The path from `form` to the target called `name`. A species alone stands for its forms."""
    targets = {paths.all[at].target: at for at in paths.of(form)}
    if (exact := rules.names.index.get(name)) in targets:
        return targets[exact]

    species, wanted, _ = rules.names.split(name)
    meant = [target for dex in species for target in rules.names.labelled(dex, wanted)]
    if not wanted and not any(rules.is_plain(target) and target in targets for target in meant):
        kin = [target for dex in species for target in rules.names.by_dex[dex]]
        meant = [target for target in kin if not rules.is_mega(target)]
    found = [targets[target] for target in meant if target in targets]
    if len(found) > 1 and gender:
        found = [at for at in found if paths.all[at].gender in (0, gender)]
    if len(found) == 1:
        return found[0]

    source = rules.display[form]
    if found:
        options = rules.names.listed([paths.all[at].target for at in found])
        raise _invalid(f"'{name}' is ambiguous. {source} can become {options}.")
    if NO_TARGET in targets:
        raise _invalid(f"This model's data does not say what {source} became: omit evolves_to.")
    options = f"only {listing(rules.display[list(targets)])}" if targets else "nor anything else"
    raise _invalid(f"{source} cannot become '{shorten(name)}', {options}.")


def _invalid(detail: str) -> EvocpError:
    return EvocpError(ErrorCode.INVALID_EVOLUTION, detail, "evolves_to")
