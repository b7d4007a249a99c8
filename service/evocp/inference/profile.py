"""What there is to say about a form: its stats, its targets and their cut-offs."""

from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Literal, NotRequired

from typing_extensions import TypedDict

from evocp.game.chains import Chain
from evocp.game.cutoffs import cutoffs, weak_leagues
from evocp.game.forms import Stage
from evocp.game.leagues import by_league
from evocp.game.names.lookup import find_form
from evocp.game.remarks import is_random, remarks, trade_remarks
from evocp.game.rules import Rules
from evocp.game.search_strings import Language, chain_search, lookalikes
from evocp.inference.model_id import tables_id
from evocp.inference.outputs import Provisional, TablesId, Unused
from evocp.inference.request.fields import about


class Cutoff(TypedDict):
    """CPs before evolving, and what to type in the game's search box. Each is null if none is."""

    always_fits: Annotated[int | None, about("Up to here, the evolution always fits.")]
    can_fit: Annotated[int | None, about("Above here, it never does.")]
    always_search: Annotated[str | None, about("Finds only Pokémon that always fit.")]
    maybe_search: Annotated[str | None, about("Finds the others that may fit.")]


if TYPE_CHECKING:
    Cutoffs = dict[str, Cutoff]
else:
    Cutoffs = by_league("Cutoffs", Cutoff, "By league.")


class _Outlook(TypedDict):
    weak_in: Annotated[list[str], about("Leagues whose cap it can never come near.")]
    provisional: NotRequired[Provisional]


class Target(_Outlook):
    """Something that a species can become."""

    species: str
    stage: Literal["next", "later", "mega"]
    by_name: Annotated[bool, about("It is predicted only as `evolves_to`.")]
    requires: Annotated[str | None, about("What it takes besides candy.")]
    at_random: Annotated[bool, about("The game may pick another branch.")]
    cutoffs: Cutoffs


class BaseStats(TypedDict):
    """The stats that IVs are added to."""

    attack: int
    defense: int
    stamina: int


class Species(_Outlook):
    """A species' stats and evolutions."""

    model: TablesId
    name: str
    dex: int
    stats: BaseStats
    max_cp: int
    evolutions: list[Target]
    note: NotRequired[str]
    unused: NotRequired[Unused]


@lru_cache(maxsize=2048)
def describe_species(rules: Rules, name: str, language: Language = "en") -> Species:
    at, reading = find_form(rules.names, name), rules.names.read(name)
    form = rules.forms[at]
    species = Species(
        model=tables_id(rules.version),
        name=form.name,
        dex=form.dex,
        stats=BaseStats(attack=form.attack, defense=form.defense, stamina=form.stamina),
        max_cp=rules.range_of(at)["cp"][1],
        evolutions=[_target(rules, chain, language) for chain in rules.chains.leaving(at)],
        weak_in=weak_leagues(rules, at),
    )
    if rules.is_provisional[at]:
        species["provisional"] = True
    by_trade = map(trade_remarks(rules).get, rules.chains.of(at))
    if said := dict.fromkeys(filter(None, [remarks(rules).get(at), *by_trade, reading.note])):
        species["note"] = " ".join(said)
    if reading.statuses:
        species["unused"] = reading.statuses
    return species


def _target(rules: Rules, chain: Chain, language: Language) -> Target:
    target = rules.forms[chain.target]
    described = Target(
        species=target.name,
        stage="mega" if target.is_mega else "later" if len(chain.branches) > 1 else "next",
        by_name=chain.stage is Stage.BY_NAME,
        requires=chain.requires,
        at_random=is_random(rules, chain),
        weak_in=weak_leagues(rules, chain.target),
        cutoffs=_cutoffs_of(rules, chain, language),
    )
    if rules.is_provisional[[chain.source, chain.target]].any():
        described["provisional"] = True
    return described


def _cutoffs_of(rules: Rules, chain: Chain, language: Language) -> Cutoffs:
    def search(low: int | None, high: int) -> str:
        return chain_search(rules, chain, low, high, language)

    own, found = cutoffs(rules, chain), {}
    everyones = [own, *(cutoffs(rules, other) for other in lookalikes(rules, chain))]
    for league, (always, can) in own.items():
        # Up to this CP, every form that the search finds fits.
        safe = min(one[league][0] or 0 for one in everyones)
        found[league] = Cutoff(
            always_fits=always,
            can_fit=can,
            always_search=search(None, safe) if safe else None,
            maybe_search=search(safe + 1 if safe else None, can) if can and can > safe else None,
        )
    return found
