"""What a reply says beside its numbers: why a row has no evolution, and what was not used."""

from collections.abc import Iterable, Iterator

import numpy as np

from evocp.game.forms import GENDER_NAMES, Stage
from evocp.game.remarks import price_remarks, remarks, trade_remarks
from evocp.inference.columns import rows_that_evolve
from evocp.inference.prediction import Predictions
from evocp.inference.request.fields import FIELDS


def row_notes(predictions: Predictions, forms: list[int] | None = None) -> dict[int, str]:
    """By row, for those that have one. A note means nothing where its row has an error."""
    by_form = remarks(predictions.model.domain.rules)
    forms = forms or predictions.rows["form"].tolist()
    notes = {row: by_form[form] for row, form in enumerate(forms) if form in by_form}
    added = [*predictions.batch.notes.items()]
    if predictions.model.domain.is_formula:
        added += _cost_notes(predictions)
    if predictions.model.domain.has_provisional:
        added += _provisional_notes(predictions)
    if "gender" in predictions.batch.numbers:
        added += _gender_notes(predictions)
    for row, note in added:
        notes[row] = f"{notes[row]} {note}" if row in notes else note
    return notes


def _cost_notes(predictions: Predictions) -> Iterable[tuple[int, str]]:
    """What a trade would save, and why a league's entry has no cost."""
    rules, rows, notes = predictions.model.domain.rules, predictions.rows, []
    by_chain, chains = trade_remarks(rules), predictions.estimates["chain"].tolist()
    if not by_chain.keys().isdisjoint(chains):
        stays_shadow = (rows["shadow"] > 0) & ~(rows["purify"] > 0)
        gains = (~((rows["traded"] > 0) | (rows["lucky"] > 0) | stays_shadow)).tolist()
        pairs = zip(predictions.estimates["row"].tolist(), chains, strict=True)
        notes += [
            (row, by_chain[chain]) for row, chain in pairs if chain in by_chain and gains[row]
        ]
    if predictions.league_entries is not None:
        forms, purify = rows["form"].tolist(), (rows["purify"] > 0).tolist()
        for row in np.flatnonzero(rows["is_ranked"]).tolist():
            notes += [(row, why) for why in price_remarks(rules, forms[row], purify=purify[row])]
    return dict.fromkeys(notes)


def _provisional_notes(predictions: Predictions) -> Iterator[tuple[int, str]]:
    domain, estimates = predictions.model.domain, predictions.estimates
    chains = domain.chain_table[estimates["chain"]]
    is_disputed = np.isin(domain.rules.display, list(domain.rules.disputes))
    disputed = {*estimates["row"][is_disputed[chains["source"]] | is_disputed[chains["target"]]]}
    for row in np.unique(estimates["row"][chains["is_provisional"]]).tolist():
        why = "are in dispute" if row in disputed else "were fitted, and are not yet published"
        yield row, f"Provisional: reported evolutions show a change in the game. These stats {why}."


def _gender_notes(predictions: Predictions) -> Iterator[tuple[int, str]]:
    domain, form, gender = (
        predictions.model.domain,
        *(predictions.rows[n] for n in ("form", "gender")),
    )
    can_evolve = domain.chains.stop[Stage.NEXT][form] > domain.chains.start[form]
    for row in np.flatnonzero(can_evolve & (gender > 0) & ~rows_that_evolve(predictions)).tolist():
        yield row, f"A {GENDER_NAMES[gender[row]]} {domain.rules.display[form[row]]} cannot evolve."
    for row in np.flatnonzero(np.abs(gender - domain.rules.gender[form]) > 0).tolist():
        yield row, "The name gives another gender, so gender was not used."


def unused_fields(predictions: Predictions) -> dict[int, list[str]]:
    """By row, the fields that it gives and that had no effect; and `leagues`, without IVs."""
    batch, used = predictions.batch, predictions.model.domain.fields
    unused: dict[int, list[str]] = {}
    if predictions.league_entries is not None:
        unused = {
            row: ["leagues"] for row in np.flatnonzero(~predictions.rows["is_ranked"]).tolist()
        }
    if used.issuperset(batch.numbers):
        return unused
    for name, field in FIELDS.items():
        if name not in used and batch.gives(*field.columns):
            for row in batch.rows_giving(name).nonzero()[0].tolist():
                unused.setdefault(row, []).append(name)
    return unused
