"""Rebuilding the game's tables from a masterfile."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

from pydantic import ValidationError

from evocp.errors import ErrorCode, EvocpError, from_validation
from evocp.game.forms import COSTUME, Branch, Form, Way
from evocp.game.masterfile import requirements
from evocp.game.masterfile.entries import MEGA_NAMES, Masterfile, read_masterfile
from evocp.game.masterfile.variants import PLAIN_LABELS, Variant, VariantId, read_variants
from evocp.game.names.words import REGIONS, region_of
from evocp.game.tables import Tables

_Variants = dict[VariantId, Variant]
_Names = dict[int, list[str]]


def import_masterfile(content: bytes, current: Tables) -> tuple[Tables, list[str]]:
    """New tables, and a line for each entry that was left out. Names carry over from `current`."""
    try:
        master, left_out = read_masterfile(content)
        names = {
            dex: current.names.get(dex) or [entry.pokemon_name, *[""] * len(current.languages[1:])]
            for dex, entry in sorted(master.pokemon.items())
        }
        forms, branches = _tabulate(master, names)
    except ValidationError as error:
        detail = f"This is not a masterfile. {from_validation(error)}"
        raise EvocpError(ErrorCode.INVALID_FILE, detail) from None
    except (KeyError, RecursionError) as error:
        detail = f"An evolution in the masterfile leads nowhere, or in a circle: {error}."
        raise EvocpError(ErrorCode.INVALID_FILE, detail) from None
    if not branches:
        raise EvocpError(ErrorCode.INVALID_FILE, "The masterfile lists no evolutions.")
    source = f"masterfile with SHA-256 {hashlib.sha256(content).hexdigest()}"
    return Tables(
        source, forms, branches, current.languages, names, current.kept_versions
    ), left_out


def _tabulate(master: Masterfile, names: _Names) -> tuple[list[Form], list[Branch]]:
    variants = dict(read_variants(master))
    forms: list[Form] = []
    name_of: dict[VariantId, str] = {}
    leaders, megas = [], []
    for dex, groups in _merge(variants).items():
        own = list(_name(names[dex][0], groups, variants))
        for name, labels, group in own:
            leader = variants[group[0]]
            forms.append(Form(name, dex, *leader.stats, labels, *leader.purifying))
            name_of.update(dict.fromkeys(group, name))
            leaders.append(group[0])
        for source, _, group in own:
            for mega in variants[group[0]].megas:
                pattern = MEGA_NAMES[mega.temp_evo_id]
                name, label = pattern.format(names[dex][0]), pattern.replace(" {}", "")
                form = Form(name, dex, mega.attack, mega.defense, mega.stamina, (label,))
                forms += [] if form in forms else [form]
                megas.append(Branch(source, name, Way.MEGA, candy=0))
    evolutions = _evolutions({at: variants[at] for at in leaders}, name_of)
    return forms, [*evolutions, *megas, *_form_changes(variants, name_of, names)]


def _merge(variants: _Variants) -> dict[int, list[list[VariantId]]]:
    """By species, groups of variants that are one form. The default's group is first."""

    def key(at: VariantId) -> object:
        if variants[at].is_costume:
            return COSTUME
        candy = frozenset(entry.candy_cost for _, entry in variants[at].evolutions)
        return essence(at), candy, variants[at].purifying

    essence = _essences(variants)
    species: dict[int, dict[object, list[VariantId]]] = {}
    defaults: dict[int, object] = {}
    for at in variants:
        merges = key(at) in (defaults.setdefault(at[0], key(at)), COSTUME)
        species.setdefault(at[0], {}).setdefault(key(at) if merges else at, []).append(at)
    return {dex: list(groups.values()) for dex, groups in species.items()}


def _essences(variants: _Variants) -> Callable[[VariantId], object]:
    @cache
    def essence(at: VariantId) -> object:
        """What bears on CP: a variant's region, its stats, and those of its targets."""
        variant = variants[at]
        steps = frozenset(
            (essence(target), requirements.condition_of(entry))
            for target, entry in variant.evolutions
        )
        return variant.region, variant.stats, steps

    return essence


def _name(
    species: str, groups: list[list[VariantId]], variants: _Variants
) -> Iterator[tuple[str, tuple[str, ...], list[VariantId]]]:
    """Each group's name and labels."""
    essence = _essences(variants)
    labels = [[label for at in group for label in variants[at].labels] for group in groups]
    if any(others[0] == "Female" for others in labels[1:]):
        labels[0][0] = "Male"
    # The default needs its label only to stand apart from siblings that evolve otherwise.
    has_siblings = any(
        essence(group[0]) != essence(groups[0][0]) and not variants[group[0]].is_costume
        for group in groups
    )
    own = set(labels[0]) - PLAIN_LABELS
    is_bare = not has_siblings or len(own) != 1 or labels[0][0] in PLAIN_LABELS
    for group, words_of_group in zip(groups, labels, strict=True):
        if variants[group[0]].is_costume:
            words_of_group.insert(0, COSTUME)
        name = species if group is groups[0] and is_bare else _display(species, words_of_group[0])
        yield name, tuple(words_of_group), group


def _display(species: str, label: str) -> str:
    """'Alolan Vulpix', 'Galarian Darmanitan (Zen)', 'Pumpkaboo (Large)'."""
    first, _, rest = label.partition(" ")
    prefix = first if first == "Armored" else REGIONS.get(region_of(first) or "")
    if prefix is None:
        return f"{species} ({label})"
    return f"{prefix} {species}" + (f" ({rest})" if rest and rest not in PLAIN_LABELS else "")


def _evolutions(variants: _Variants, name_of: dict[VariantId, str]) -> list[Branch]:
    branches: dict[tuple[str, str], Branch] = {}
    for at, variant in variants.items():
        for to, entry in variant.evolutions:
            ends = name_of[at], name_of[to]
            way = Way.EVENT if requirements.needs_event(ends[1]) else Way.EVOLUTION
            condition, needs = requirements.condition_of(entry), requirements.needs_of(entry)
            branch = Branch(
                *ends, way, condition, needs, entry.candy_cost or 0, 0, entry.trade_bonus
            )
            # A target that both genders reach, such as Pyroar, needs neither.
            if branches.setdefault(ends, branch).condition != condition:
                branches[ends] = replace(branch, condition="")
    return list(branches.values())


def _form_changes(
    variants: _Variants, name_of: dict[VariantId, str], names: _Names
) -> list[Branch]:
    branches: dict[tuple[str, str], Branch] = {}
    for at, variant in variants.items():
        for change in variant.changes:
            needs = requirements.needs_of_change(change, names)
            price = change.candy_cost, change.stardust_cost
            for form_id in change.available_forms:
                ends = name_of[at], name_of[at[0], form_id]
                branches.setdefault(ends, Branch(*ends, Way.FORM_CHANGE, "", needs, *price))
    return list(branches.values())
