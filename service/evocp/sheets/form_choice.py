"""Telling which form a row of a file means.

Apps have words of their own for forms and costumes, in several languages, and add more with each
event. So a word that the tables lack is no error: the row's own numbers then pick the form.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

from evocp.errors import ErrorCode, EvocpError, shorten
from evocp.game.forms import GENDERS, Stage
from evocp.game.names.words import REGIONS, as_region, form_words, words
from evocp.game.rules import Rules
from evocp.inference.batch import Batch
from evocp.inference.formula import can_exist


class FormOptions(NamedTuple):
    likely: list[int]
    """Empty if the species is unknown."""
    others: Sequence[int] = ()
    """Considered only if none of the likely forms can have the row's numbers."""
    unknown_words: str = ""

    @property
    def forms(self) -> list[int]:
        return [*self.likely, *self.others]


def form_options(
    rules: Rules, name: str, form: str, gender: str, dex: float, trust_dex: bool
) -> FormOptions:
    """The forms that a row's cells leave open."""
    names = rules.names
    species, given, _ = names.split(name)
    if dex in species or (not species and trust_dex and dex in names.by_dex):
        species = (int(dex),)
    elif len(species) > 1:  # Nidoran.
        species = names.split(f"{name} {gender}").species
    if len(species) != 1:
        return FormOptions([])

    forms, vocabulary = names.by_dex[species[0]], names.vocabulary(species[0])
    wanted = [as_region(word, vocabulary) for word in (*given, *form_words(words(form)))]
    if "normal" in wanted:  # French for Pumpkaboo's average size, and otherwise no form at all.
        wanted = ["average"] if "average" in vocabulary else [w for w in wanted if w != "normal"]
    # A regional form that the tables lack would have stats of its own. An app's word is only
    # where the species comes from, since the app has no such form either.
    if not trust_dex and not REGIONS.keys() & set(wanted) <= vocabulary | _origins(rules, forms[0]):
        return FormOptions([])

    known = [word for word in dict.fromkeys(wanted) if word in vocabulary]
    unknown = " ".join(word for word in wanted if word not in {*vocabulary, *REGIONS, *GENDERS})
    for attempt in (known, [word for word in known if word in REGIONS]):
        labelled = names.labelled(species[0], attempt) if attempt else []
        # "Party Hat" shares a word with a known costume, and is another.
        if labelled := [at for at in labelled if not (unknown and rules.forms[at].is_costume)]:
            return FormOptions(labelled, (), unknown)
    # No numbers can tell a costume from the form that wears it.
    forms = [at for at in forms if not rules.forms[at].is_costume]
    home = [at for at in forms if not names.region(at)]
    if wanted:
        strange = " ".join(word for word in wanted if word not in {*REGIONS, *GENDERS})
        return FormOptions(home, [at for at in forms if at not in home], strange)
    return FormOptions(home[:1], [at for at in home[1:] if not rules.is_mega[at]])


def _origins(rules: Rules, form: int) -> set[str]:
    """The label words of the forms that evolve into this one, such as Obstagoon's "galar"."""
    sources = rules.chains.source[rules.chains.target == form].tolist()
    return {word for source in sources for word in rules.names.labels(source)[0]}


def settle_forms(rules: Rules, batch: Batch, options: Sequence[FormOptions]) -> Batch:
    """`batch`, naming in each row the one of its options that can have the row's numbers."""
    choices = [own.forms for own in options]
    species = [
        rules.display[forms[0]] if forms else name
        for name, forms in zip(batch.species, choices, strict=True)
    ]
    trials = [(row, form) for row, forms in enumerate(choices) if len(forms) > 1 for form in forms]
    errors = dict(batch.errors)
    for row, forms in _fitting(rules, batch, trials).items():
        forms = [form for form in forms if form in options[row].likely] or forms
        species[row] = rules.display[forms[0]]
        # Forms that differ only in what evolving costs have the same answers.
        targets = {_targets(rules, form) for form in forms}
        if len(targets) > 1:
            detail = f"The form is unclear. Is it {rules.names.listed(forms)}?"
            errors[row] = EvocpError(ErrorCode.AMBIGUOUS_SPECIES, detail, "species")

    notes = dict(batch.notes)
    for row, own in enumerate(options):
        if own.unknown_words and rules.chains.of(rules.names.index[species[row]]):
            doubt = f"evocp does not know '{shorten(own.unknown_words)}': a costume may not evolve."
            notes[row] = f"{doubt} {notes.get(row, '')}".strip()
    return replace(batch, species=species, errors=errors, notes=notes)


def _fitting(rules: Rules, batch: Batch, trials: list[tuple[int, int]]) -> dict[int, list[int]]:
    """Of these (row, form) pairs, by row, the forms that can have the row's numbers."""
    fitting: dict[int, list[int]] = {}
    if trials:
        species = [rules.display[form] for _, form in trials]
        trial = replace(batch.take([row for row, _ in trials]), species=species, evolves_to=None)
        for row, form in compress(trials, can_exist(rules, trial)):
            fitting.setdefault(row, []).append(form)
    return fitting


def _targets(rules: Rules, form: int) -> tuple[int, ...]:
    return tuple(rules.chains.target[rules.chains.of(form, Stage.LATER)].tolist())
