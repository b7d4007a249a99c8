"""The one prediction path."""

from dataclasses import dataclass

from evocp.arrays import Ints
from evocp.errors import EvocpError
from evocp.game.forms import Stage
from evocp.game.paths import NO_TARGET
from evocp.inference.batch import Batch
from evocp.inference.checks import Seen, find_forms
from evocp.inference.model import Estimates, Model, Scope
from evocp.inference.problems import Problems
from evocp.inference.status import with_named_status
from evocp.inference.targets import choose_paths


@dataclass(frozen=True)
class Predictions:
    model: Model
    form: Ints
    """Each row's form; meaningless where the row has a problem."""
    estimates: Estimates
    problems: dict[int, EvocpError]

    def targets(self, unnamed: str | None = None) -> list[str | None]:
        """The name of each estimate's target, or `unnamed` where the model's data has none."""
        targets = self.model.scope.paths.target[self.estimates.path]
        names = self.model.scope.rules.display[targets]
        names[targets == NO_TARGET] = unnamed
        listed: list[str | None] = names.tolist()
        return listed


def predict(model: Model, batch: Batch, up_to: Stage = Stage.NEXT) -> Predictions:
    """Every row's evolutions as far as `up_to`, or the reason that it has none to give."""
    seen, row, path, problems = prepare(model.scope, batch, up_to)
    estimates = model.estimate(seen, row, path, problems)
    return Predictions(model, seen.form, estimates, problems.by_row)


def prepare(
    scope: Scope, batch: Batch, up_to: Stage = Stage.NEXT
) -> tuple[Seen, Ints, Ints, Problems]:
    """The checked batch, its (row, path) pairs and its problems. Training starts here too."""
    problems = Problems(batch)
    form, is_exact = find_forms(scope.rules, batch, problems)
    seen = scope.check(batch if is_exact else with_named_status(scope.rules, batch), form, problems)
    return seen, *choose_paths(scope.rules, scope.paths, seen, up_to, problems), problems
