"""Predicting a whole file, a block of rows at a time."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from evocp.errors import EvocpError
from evocp.game.names.lookup import name_error
from evocp.inference.columns import rows_that_evolve
from evocp.inference.prediction import Model, Options, Predictions, check_options, predict
from evocp.inference.request.batch import Batch, batch_of
from evocp.inference.request.fields import Role, field_names
from evocp.sheets.block import Block
from evocp.sheets.rows import read_rows
from evocp.sheets.sheet import Sheet
from evocp.sheets.usage import usage_notes, used_headings

_PLAN_NOTES = {
    "evolves_to": "The plan is to evolve into {}.",
    "purify": "Shadows are purified first.",
    "power_up_to": "The plan is to power up to level {:g}.",
}
FOR_EVERY_ROW = list(_PLAN_NOTES)
"""The fields that can be given once for a whole file."""
SUMMARY_HEADERS = {
    "X-Rows": "rows",
    "X-Rows-Failed": "errors",
    "X-Rows-Final": "without_evolution",
    "X-Columns-Used": "columns_used",
    "X-Notes": "notes",
}
"""Where a response has the summary's fields, since a CSV has no place for them."""


@dataclass
class Summary:
    """How a file was read, and how many of its rows ended in each way."""

    rows: int = 0
    errors: int = 0
    without_evolution: int = 0
    columns_used: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        predicted = self.rows - self.errors - self.without_evolution
        counts = (
            f"{self.rows:,} rows: {predicted:,} predicted, "
            f"{self.without_evolution:,} with no evolution, {self.errors:,} with an error."
        )
        return "\n".join([counts, f"Columns used: {', '.join(self.columns_used)}.", *self.notes])

    def to_headers(self) -> dict[str, str]:
        """Each value is JSON in ASCII, so no heading of the file's can break out of its header."""
        return {header: json.dumps(getattr(self, name)) for header, name in SUMMARY_HEADERS.items()}

    @classmethod
    def from_headers(cls, headers: Mapping[str, str]) -> "Summary":
        return cls(**{name: json.loads(headers[key]) for key, name in SUMMARY_HEADERS.items()})


@dataclass(frozen=True)
class PredictedBlock:
    first_row: int
    """From 1."""
    block: Block
    predictions: Predictions


class SheetResult:
    """The work is done as this is iterated, once. `summary` counts the rows so far.

    `every_row` has any of FOR_EVERY_ROW. A row's own value comes first, and `purify` applies to
    the shadows. `shortlist` names the league for which the result is to be judged.
    """

    def __init__(
        self,
        model: Model,
        sheet: Sheet,
        options: Options,
        every_row: Mapping[str, Any] = {},
        shortlist: str | None = None,
    ) -> None:
        if shortlist and model.domain.is_formula:
            options = options._replace(leagues=True, reverts_megas=True)
        check_options(model, options)
        _check_every_row(model, every_row)
        self.model, self.sheet, self.options, self.shortlist = model, sheet, options, shortlist
        self._every_row = every_row
        fields = {*model.domain.fields, *field_names(Role.PLAN), "nickname", "history"}
        notes = [_PLAN_NOTES[name].format(value) for name, value in every_row.items()]
        if tables := model.signature.get("tables"):
            notes.append(f"The game's tables are those of {tables}.")
        self.summary = Summary(
            columns_used=used_headings(sheet, fields), notes=notes + usage_notes(sheet, fields)
        )

    def __iter__(self) -> Iterator[PredictedBlock]:
        summary, unranked = self.summary, 0
        for block, batch in read_rows(self.model.domain.rules, self.sheet):
            predictions = predict(self.model, _filled(batch, self._every_row), self.options)
            first_row, failed = summary.rows + 1, len(predictions.errors)
            summary.rows += len(block)
            summary.errors += failed
            summary.without_evolution += int((~rows_that_evolve(predictions)).sum()) - failed
            unranked += int((~predictions.rows["is_ranked"]).sum()) - failed
            yield PredictedBlock(first_row, block, predictions)
        if self.options.leagues and unranked:
            summary.notes += [f"Ranks and costs need the IVs, which are missing for {unranked:,}."]


def _check_every_row(model: Model, every_row: Mapping[str, Any]) -> None:
    """A value that would fail any row at all is one error, and not one for each row."""
    rules, target = model.domain.rules, every_row.get("evolves_to")
    if target and not rules.names.read(target).forms:
        error = name_error(rules.names, target)
        raise EvocpError(error.code, error.detail, "evolves_to")
    any_pokemon = batch_of([{"species": rules.form_names[0], **every_row}])
    for error in predict(model, any_pokemon).errors.values():
        if error.field in field_names(Role.PLAN):
            raise error


def _filled(batch: Batch, every_row: Mapping[str, Any]) -> Batch:
    numbers, targets = dict(batch.numbers), batch.evolves_to
    for name, value in every_row.items():
        if name == "evolves_to":
            targets = [own or value for own in targets or [None] * len(batch)]
        else:
            applies = batch.flag("shadow") if name == "purify" else True
            own = batch.column(name)
            numbers[name] = np.where(np.isnan(own) & applies, value, own)
    return replace(batch, numbers=numbers, evolves_to=targets)
