"""A masterfile's forms, each with what it inherits filled in."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from evocp.game.masterfile.entries import (
    EvolutionEntry,
    FormChangeEntry,
    FormEntry,
    Masterfile,
    MegaEntry,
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
    is_costume: bool
    """It is the default form but for its looks, and lists none of what that can become."""


def read_variants(master: Masterfile) -> Iterator[tuple[VariantId, Variant]]:
    """Every form of every species, the default first."""
    owners = Counter(form for species in master.pokemon.values() for form in species.forms)
    for dex, species in sorted(master.pokemon.items()):
        default = None
        for form_id in dict.fromkeys([species.default_form_id, *species.forms]):
            form = master.forms.get(form_id, FormEntry())
            label = _RELABELLED.get(form.proto, form.form_name)
            region = region_of(label)
            stats = (
                form.attack or species.attack,
                form.defense or species.defense,
                form.stamina or species.stamina,
            )
            price = (
                form.purification_dust or species.purification_dust,
                form.purification_candy or species.purification_candy,
            )
            # The Nidorans share one form, which lists the targets of both.
            listed = form.evolutions if owners[form_id] <= 1 else None
            evolutions, megas, changes = listed or [], form.temp_evolutions, form.form_changes
            if default is None:
                evolutions = species.evolutions if listed is None else listed
                megas, changes = megas or species.temp_evolutions, changes or species.form_changes

            steps = [(_target(master, one), one) for one in evolutions]
            in_game = [(target, one) for target, one in steps if is_in_game(one)]
            megas = [mega for mega in megas or () if not mega.unreleased]
            # Zygarde's steps are listed as evolutions.
            changes = (changes or []) + [_as_change(one) for to, one in steps if to[0] == dex]

            is_costume = False
            if default and region is None and stats == default.stats and not (in_game or megas):
                if label in PLAIN_LABELS:  # A placeholder, as Burmy and Shellos have.
                    in_game, megas = default.evolutions, default.megas
                else:
                    is_costume = bool(default.evolutions or default.megas)
            variant = Variant(
                label.split("|"), region, stats, price, in_game, megas, changes, is_costume
            )
            default = default or variant
            yield (dex, form_id), variant


def _target(master: Masterfile, entry: EvolutionEntry) -> VariantId:
    return entry.evo_id, entry.form_id or master.pokemon[entry.evo_id].default_form_id


def _as_change(entry: EvolutionEntry) -> FormChangeEntry:
    return FormChangeEntry.model_construct(
        available_forms=[entry.form_id], item_requirement=entry.item_requirement
    )
