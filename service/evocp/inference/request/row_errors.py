"""The rows of a batch that cannot be answered, each with its first reason."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from evocp.arrays import Floats, Mask
from evocp.errors import ErrorCode, EvocpError
from evocp.inference.request.batch import Batch

Explain = Callable[[int], EvocpError]
_LARGEST = 100_000


class RowErrors(Mapping[int, EvocpError]):
    """An error is worded only when it is read, since that can cost more than a prediction."""

    def __init__(self, batch: Batch) -> None:
        self._by_row: dict[int, EvocpError | Explain] = {**batch.errors}
        self._rows = len(batch.species)

    def __getitem__(self, row: int) -> EvocpError:
        error = self._by_row[row]
        return error if isinstance(error, EvocpError) else error(row)

    def __contains__(self, row: object) -> bool:
        return row in self._by_row

    def __iter__(self) -> Iterator[int]:
        return iter(sorted(self._by_row))

    def __len__(self) -> int:
        return len(self._by_row)

    @property
    def ok(self) -> Mask:
        """The rows without an error."""
        mask = np.ones(self._rows, dtype=np.bool_)
        mask[list(self._by_row)] = False
        return mask

    def add(self, row: int, error: EvocpError | Explain) -> None:
        self._by_row.setdefault(row, error)

    def code(self, row: int) -> ErrorCode:
        return self[row].code

    def flag(
        self,
        failing: Mask,
        field: str,
        detail: str | Callable[[int], str],
        code: ErrorCode = ErrorCode.IMPOSSIBLE_POKEMON,
    ) -> None:
        """Fail the `failing` rows. `detail` is a message, or gives one for a row."""

        def explain(row: int) -> EvocpError:
            return EvocpError(code, detail(row) if callable(detail) else detail, field)

        for row in failing.nonzero()[0].tolist():
            self.add(row, explain)


def require_measures(batch: Batch, fields: Sequence[str], errors: RowErrors) -> None:
    """Fail each row that lacks one of these fields, which a model takes as they are."""
    for field in fields:
        detail = f"{field} is missing, and the model needs it."
        errors.flag(np.isnan(batch.column(field)), field, detail, ErrorCode.MISSING_FIELD)
    check_sizes(batch, fields, errors)


def outside(values: Floats, low: float, high: float) -> Mask:
    """Where a value is given and is no whole number from `low` to `high`."""
    return (values < low) | (values > high) | (values > np.floor(values))


def check_sizes(batch: Batch, fields: Sequence[str], errors: RowErrors) -> None:
    """Where given, each of `fields` must be a size that some edition of the game could show."""
    for field in fields:
        values, lowest = batch.column(field), 0.001 if field in ("weight", "height") else 1
        detail = f"{field} must be from {lowest} to {_LARGEST:,}."
        errors.flag((values < lowest) | (values > _LARGEST), field, detail)
