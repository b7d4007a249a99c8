"""Telling which form a row of a file means.

Apps have words of their own for forms and costumes, in several languages, and add more with each
event. So a word that the tables lack is no error: the row's own numbers then pick the form.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from evocp.errors import ErrorCode, EvocpError
from evocp.game.forms import Stage
from evocp.game.rules import Rules
from evocp.game.words import REGIONS, form_words, words
from evocp.inference.batch import Batch
from evocp.inference.formula import can_exist


class Options(NamedTuple):
    forms: list[int]
    """Empty if the species is unknown."""
    prefers_first: bool = False


def form_options(rules: Rules, name: str, form: str, dex: float, trust_dex: bool) -> Options:
    """The forms that a row's name, form and dex cells leave open."""
    names = rules.names
    species, wanted = names.split(name)
    if dex in species or (not species and trust_dex and dex in names.by_dex):
        species = [int(dex)]
    if len(species) != 1:
        return Options([])
    wanted += form_words(words(form))

    forms = names.by_dex[species[0]]
    vocabulary = {word for at in forms for label in names.labels(at) for word in label}
    if not (REGIONS.keys() & set(wanted)) <= vocabulary:
        return Options([])  # A regional form that the tables lack has stats of its own.
    if "normal" in wanted:  # French for Pumpkaboo's average size, and otherwise no form at all.
        wanted = ["average"] if "average" in vocabulary else [w for w in wanted if w != "normal"]
    known = [word for word in dict.fromkeys(wanted) if word in vocabulary]
    regions = [word for word in known if word in REGIONS]
    for attempt in (known, regions):
        if attempt and (labelled := names.labelled(species[0], attempt)):
            return Options(labelled)
    home = [at for at in forms if not names.is_regional(at)]
    if wanted:
        return Options(home)
    return Options([at for at in home if not rules.is_mega(at)], prefers_first=True)


def settle_forms(rules: Rules, batch: Batch, options: Sequence[Options]) -> Batch:
    """`batch`, naming in each row the one of its options that can have the row's numbers."""
    species = [
        rules.display[own.forms[0]] if own.forms else name
        for name, own in zip(batch.species, options, strict=True)
    ]
    trials = [
        (row, form) for row, own in enumerate(options) if len(own.forms) > 1 for form in own.forms
    ]
    if not trials:
        return replace(batch, species=species)

    trial = replace(
        batch.take([row for row, _ in trials]),
        species=[rules.display[form] for _, form in trials],
        evolves_to=None,
    )
    fitting: dict[int, list[int]] = {}
    for (row, form), fits in zip(trials, can_exist(rules, trial), strict=True):
        if fits:
            fitting.setdefault(row, []).append(form)

    problems = dict(batch.problems)
    for row, forms in fitting.items():
        species[row] = rules.display[forms[0]]
        is_preferred = options[row].prefers_first and forms[0] == options[row].forms[0]
        matters = any(rules.paths.of(form, Stage.LATER) for form in forms)
        if len(forms) > 1 and matters and not is_preferred:
            detail = f"The form is unclear. Is it {rules.names.listed(forms)}?"
            problems[row] = EvocpError(ErrorCode.AMBIGUOUS_SPECIES, detail, "species")
    return replace(batch, species=species, problems=problems)
