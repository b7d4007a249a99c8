"""What a reply says beside its numbers: why a row has no evolution, and what was not used."""

import numpy as np

from evocp.game.forms import GENDER_NAMES, Stage
from evocp.game.remarks import price_remarks, remarks, trade_remarks
from evocp.inference.fields import FIELDS, Role, field_names
from evocp.inference.prediction import Predictions

_PLANS = field_names(Role.PLAN)


def row_notes(predictions: Predictions) -> list[str | None]:
    """A note or None for each row. It means nothing where the row has an error."""
    rules, checked = predictions.model.domain.rules, predictions.checked
    notes = list(map(remarks(rules).get, checked.form.tolist()))
    added = [*checked.batch.notes.items(), *_cost_notes(predictions)]

    if checked.batch.gives("gender"):
        chains, form = predictions.model.domain.chains, checked.form
        can_evolve = chains.stop[Stage.NEXT][form] > chains.start[form]
        for row in np.flatnonzero(can_evolve & ~predictions.rows_that(evolve=True)).tolist():
            if gender := GENDER_NAMES.get(checked.batch.numbers["gender"][row]):
                added.append((row, f"A {gender} {rules.display[form[row]]} cannot evolve."))
        is_other = np.abs(checked.batch.numbers["gender"] - rules.gender[form]) > 0
        denied = "The name gives another gender, so gender was not used."
        added += [(row, denied) for row in is_other.nonzero()[0].tolist()]

    for row, note in added:
        notes[row] = f"{notes[row]} {note}" if notes[row] else note
    return notes


def _cost_notes(predictions: Predictions) -> list[tuple[int, str]]:
    """What a trade would save, and why a league's entry has no cost."""
    domain, batch = predictions.model.domain, predictions.checked.batch
    (rows, chains, _), notes = predictions.estimates, []
    if "traded" in domain.fields:
        by_chain = trade_remarks(domain.rules)
        if not by_chain.keys().isdisjoint(chains.tolist()):
            stays_shadow = batch.flag("shadow") & ~batch.flag("purify")
            gains = ~(batch.flag("traded") | batch.flag("lucky") | stays_shadow)[rows]
            pairs = zip(rows[gains].tolist(), chains[gains].tolist(), strict=True)
            notes += [(row, by_chain[chain]) for row, chain in pairs if chain in by_chain]
    if predictions.options.leagues:
        forms, purify = predictions.checked.form.tolist(), batch.flag("purify").tolist()
        for row in np.flatnonzero(predictions.rows_that(evolve=False)).tolist():
            reasons = price_remarks(domain.rules, forms[row], purify=purify[row])
            notes += [(row, reason) for reason in reasons]
    return list(dict.fromkeys(notes))


def unused_fields(predictions: Predictions) -> dict[int, list[str]]:
    """By row, the fields that it gives and that had no effect; and `leagues`, without IVs."""
    batch, used = predictions.checked.batch, predictions.model.domain.fields
    unused: dict[int, list[str]] = {}
    if predictions.options.leagues:
        unranked = np.flatnonzero(~predictions.rows_that(evolve=False))
        unused = {row: ["leagues"] for row in unranked.tolist()}
    if batch.numbers.keys() <= used and not batch.gives(*_PLANS):
        return unused
    for name, field in FIELDS.items():
        if batch.gives(*field.columns) and (name not in used or field.role is Role.PLAN):
            rows = batch.rows_giving(name)
            if name in used:  # A plan bears only on what is predicted.
                rows[predictions.estimates.row] = False
            for row in rows.nonzero()[0].tolist():
                unused.setdefault(row, []).append(name)
    return unused
