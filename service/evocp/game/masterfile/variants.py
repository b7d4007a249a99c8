"""A masterfile's forms, each with what it inherits filled in."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from evocp.game.masterfile.entries import (
    EvolutionEntry,
    FormChangeEntry,
    FormEntry,
    Masterfile,
    MegaEntry,
    SpeciesEntry,
)
from evocp.game.masterfile.requirements import is_in_game
from evocp.game.names.words import region_of

PLAIN_LABELS = {"Normal", "Standard", "Unset"}
_RELABELLED = {
    "MEWTWO_A": "Armored",
    "PIKACHU_VS_2019": "Vs 2019|Libre",
    "LUGIA_S": "S|Apex",
    "HO_OH_S": "S|Apex",
}

VariantId = tuple[int, int]
"""A dex number and a form id."""


@dataclass(frozen=True)
class Variant:
    labels: list[str]
    region: str | None
    stats: tuple[int, int, int]
    purifying: tuple[int | None, int | None]
    """Its price in stardust and candy."""
    evolutions: list[tuple[VariantId, EvolutionEntry]]
    megas: list[MegaEntry]
    changes: list[FormChangeEntry]
    is_costume: bool = False
    """It is the default form but for its looks, and lists none of what that can become."""


def read_variants(master: Masterfile) -> Iterator[tuple[VariantId, Variant]]:
    """Every form of every species, the default first."""
    owners = Counter(form for species in master.pokemon.values() for form in species.forms)
    for dex, species in sorted(master.pokemon.items()):
        default = None
        for form_id in dict.fromkeys([species.default_form_id, *species.forms]):
            form = master.forms.get(form_id, FormEntry())
            if owners[form_id] > 1:  # The Nidorans share one form, which lists the targets of both.
                form = form.model_copy(update={"evolutions": None})
            if default is None:
                variant = default = _variant(master, dex, _as_default(form, species))
            else:
                variant = _beside(default, _variant(master, dex, form))
            yield (dex, form_id), variant


def _as_default(form: FormEntry, species: SpeciesEntry) -> FormEntry:
    """Only the default form inherits what its species can become."""
    inherited = {
        "evolutions": species.evolutions if form.evolutions is None else form.evolutions,
        "temp_evolutions": form.temp_evolutions or species.temp_evolutions,
        "form_changes": form.form_changes or species.form_changes,
    }
    return form.model_copy(update=inherited)


def _variant(master: Masterfile, dex: int, form: FormEntry) -> Variant:
    species, label = master.pokemon[dex], _RELABELLED.get(form.proto, form.form_name)
    evolutions = form.evolutions or []
    # Zygarde's steps are listed as evolutions.
    steps = [_as_change(one) for one in evolutions if one.evo_id == dex]
    return Variant(
        labels=label.split("|"),
        region=region_of(label),
        stats=(
            form.attack or species.attack,
            form.defense or species.defense,
            form.stamina or species.stamina,
        ),
        purifying=(
            form.purification_dust or species.purification_dust,
            form.purification_candy or species.purification_candy,
        ),
        evolutions=[(_target(master, one), one) for one in evolutions if is_in_game(one)],
        megas=[mega for mega in form.temp_evolutions or [] if not mega.unreleased],
        changes=[*(form.form_changes or []), *steps],
    )


def _beside(default: Variant, variant: Variant) -> Variant:
    """One that is like the default, but lists no targets, is a placeholder or a costume."""
    if variant.region or variant.stats != default.stats or variant.evolutions or variant.megas:
        return variant
    if variant.labels[0] in PLAIN_LABELS:  # As Burmy and Shellos have.
        return replace(variant, evolutions=default.evolutions, megas=default.megas)
    return replace(variant, is_costume=bool(default.evolutions or default.megas))


def _target(master: Masterfile, entry: EvolutionEntry) -> VariantId:
    return entry.evo_id, entry.form_id or master.pokemon[entry.evo_id].default_form_id


def _as_change(entry: EvolutionEntry) -> FormChangeEntry:
    return FormChangeEntry.model_construct(
        available_forms=[entry.form_id], item_requirement=entry.item_requirement
    )
