"""What a player should know about a form's evolutions, beyond each one's requirements."""

from collections import defaultdict
from functools import lru_cache

from evocp.errors import listing
from evocp.game.chains import Chain
from evocp.game.costs import ETERNATUS
from evocp.game.forms import Stage, Way
from evocp.game.rules import Rules


@lru_cache(maxsize=4)
def random_targets(rules: Rules) -> dict[int, list[str]]:
    """By form, for those whose next stage the game picks at random."""
    unconditional = defaultdict(list)
    for chain in rules.chains.all:
        if chain.stage is Stage.NEXT and not chain.requires:
            unconditional[chain.source].append(rules.forms[chain.target].name)
    return {form: targets for form, targets in unconditional.items() if len(targets) > 1}


def is_random(rules: Rules, chain: Chain) -> bool:
    return any(one.target in random_targets(rules).get(chain.source, ()) for one in chain.branches)


@lru_cache(maxsize=4)
def remarks(rules: Rules) -> dict[int, str]:
    """By form, for the few that have one."""
    by_event = defaultdict(list)
    for chain in rules.chains.all:
        if chain.branches[0].way is Way.EVENT and not rules.chains.of(chain.source, Stage.LATER):
            by_event[chain.source].append(rules.forms[chain.target].name)

    found = {
        form: f"The game picks at random among {listing(targets, 'and')}."
        for form, targets in random_targets(rules).items()
    }
    for form, targets in by_event.items():
        found[form] = f"Only an event lets it become {listing(targets)}. Ask for that by name."
    costumes = (at for at, form in enumerate(rules.forms) if form.is_costume)
    return found | dict.fromkeys(costumes, "This costume cannot evolve or mega-evolve.")


@lru_cache(maxsize=4)
def trade_remarks(rules: Rules) -> dict[int, str]:
    """By chain, for those on which a trade saves candy."""
    return {
        at: f"Evolving into {branch.target} is free if traded."
        for at, chain in enumerate(rules.chains.all)
        for branch in chain.branches
        if branch.free_if_traded
    }


def remarks_on_others(rules: Rules, at: int) -> set[str]:
    """What is said of a form's other evolutions, and does not hold for the chain `at`."""
    form, by_trade = rules.chains.all[at].source, trade_remarks(rules)
    said = {by_trade.get(other) for other in rules.chains.of(form)} - {by_trade.get(at)}
    if form in random_targets(rules) and not is_random(rules, rules.chains.all[at]):
        said.add(remarks(rules)[form])
    return set(filter(None, said))


def price_remarks(rules: Rules, form: int, *, purify: bool) -> list[str]:
    """Why a league's entry for this form lacks a cost, if any does."""
    own, found = rules.forms[form], []
    if purify and not (own.purify_stardust and own.purify_candy):
        found = [f"The tables have no price for purifying {own.name}: they know no shadow of it."]
    if own.dex == ETERNATUS:
        found.append(f"Powering up {own.name} takes candy of its own, which the tables lack.")
    for chain in rules.chains.leaving(form):
        if chain.branches[-1].candy is None:
            found.append(f"The tables have no price for evolving into {chain.branches[-1].target}.")
    return found
