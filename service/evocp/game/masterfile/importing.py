"""Rebuilding the game's tables from a masterfile."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from pydantic import ValidationError

from evocp.errors import ErrorCode, EvocpError, from_validation
from evocp.game.forms import COSTUME, Branch, Form, Way
from evocp.game.masterfile import requirements
from evocp.game.masterfile.entries import MEGA_NAMES, Masterfile, MegaEntry, read_masterfile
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
    tables = Tables(source, forms, branches, current.languages, names, current.kept_versions)
    return tables, left_out


def _tabulate(master: Masterfile, names: _Names) -> tuple[list[Form], list[Branch]]:
    variants = dict(read_variants(master))
    forms: list[Form] = []
    megas: list[Branch] = []
    name_of: dict[VariantId, str] = {}
    leaders: _Variants = {}  # The variant that stands for each form.
    for dex, ids in groupby(variants, key=lambda at: at[0]):
        species, groups = names[dex][0], _merge(list(ids), variants)
        mega_forms = []
        for group, (name, labels) in zip(groups, _name(species, groups, variants), strict=True):
            leader = leaders[group[0]] = variants[group[0]]
            forms.append(Form(name, dex, *leader.stats, labels, *leader.purifying))
            name_of.update(dict.fromkeys(group, name))
            for mega in leader.megas:
                mega_forms.append(_mega_form(species, dex, mega))
                megas.append(Branch(name, mega_forms[-1].name, Way.MEGA, candy=0))
        forms += dict.fromkeys(mega_forms)
    return forms, [*_evolutions(leaders, name_of), *megas, *_form_changes(variants, name_of, names)]


def _mega_form(species: str, dex: int, mega: MegaEntry) -> Form:
    pattern = MEGA_NAMES[mega.temp_evo_id]
    name, label = pattern.format(species), pattern.replace(" {}", "")
    return Form(name, dex, mega.attack, mega.defense, mega.stamina, (label,))


def _merge(ids: list[VariantId], variants: _Variants) -> list[list[VariantId]]:
    """A species' variants, in groups that are each one form. The default's group is first."""

    def cp_and_prices(at: VariantId) -> object:
        candy = frozenset(entry.candy_cost for _, entry in variants[at].evolutions)
        return _essence(at, variants), candy, variants[at].purifying

    groups: dict[VariantId | str, list[VariantId]] = defaultdict(list)
    for at in ids:
        if variants[at].is_costume:
            groups[COSTUME].append(at)
        elif cp_and_prices(at) == cp_and_prices(ids[0]):
            groups[ids[0]].append(at)
        else:
            groups[at].append(at)
    return list(groups.values())


def _essence(at: VariantId, variants: _Variants) -> object:
    """What bears on CP: a variant's region, its stats, and those of its targets."""
    variant = variants[at]
    steps = frozenset(
        (_essence(target, variants), requirements.condition_of(entry))
        for target, entry in variant.evolutions
    )
    return variant.region, variant.stats, steps


def _name(
    species: str, groups: list[list[VariantId]], variants: _Variants
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each group's name and labels."""
    default, *others = (
        [label for at in group for label in variants[at].labels] for group in groups
    )
    if any(labels[0] == "Female" for labels in others):
        default[0] = "Male"
    # The default needs its label only to stand apart from siblings that evolve otherwise.
    unworn = [group[0] for group in groups if not variants[group[0]].is_costume]
    has_siblings = len({_essence(at, variants) for at in unworn}) > 1
    has_own_label = default[0] not in PLAIN_LABELS and len(set(default) - PLAIN_LABELS) == 1
    name = _display(species, default[0]) if has_siblings and has_own_label else species
    yield name, tuple(default)

    for group, labels in zip(groups[1:], others, strict=True):
        if variants[group[0]].is_costume:
            labels.insert(0, COSTUME)
        yield _display(species, labels[0]), tuple(labels)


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
            way = Way.EVENT if ends[1] in requirements.EVENT_TARGETS else Way.EVOLUTION
            condition, needs = requirements.condition_of(entry), requirements.needs_of(entry)
            candy = entry.candy_cost or 0
            branch = Branch(*ends, way, condition, needs, candy, free_if_traded=entry.trade_bonus)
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
