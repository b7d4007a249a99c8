"""The chains of a model that knows only the evolutions in its data."""

from collections.abc import Iterable

from evocp.arrays import Ints
from evocp.errors import ErrorCode, listing_some
from evocp.game.chains import NO_TARGET, Chain, Chains
from evocp.game.forms import Stage
from evocp.game.names.lookup import find_form
from evocp.game.rules import Rules
from evocp.inference.row_errors import RowErrors

Pair = tuple[int, int]
"""A source and a target, or NO_TARGET where the data does not name it."""


def pairs_named(rules: Rules, sources: Iterable[str], targets: Iterable[str]) -> list[Pair]:
    return [
        (find_form(rules.names, source), find_form(rules.names, target) if target else NO_TARGET)
        for source, target in zip(sources, targets, strict=True)
    ]


def chain_of(rules: Rules, pair: Pair) -> Chain:
    """The tables' chain where there is one."""
    at = rules.chains.between.get(pair)
    return Chain(pair[0], Stage.NEXT, pair[1]) if at is None else rules.chains.all[at]


def own_chains(rules: Rules, pairs: Iterable[Pair]) -> Chains:
    """A species' nearest target counts as its next stage."""
    chains = [chain_of(rules, pair) for pair in sorted(pairs)]
    nearest: dict[int, Stage] = {}
    for chain in chains:
        nearest[chain.source] = min(chain.stage, nearest.get(chain.source, Stage.BY_NAME))
    promoted = (
        chain._replace(stage=Stage.NEXT) if chain.stage == nearest[chain.source] else chain
        for chain in chains
    )
    return Chains(promoted, len(rules.forms))


def refuse_other_species(rules: Rules, chains: Chains, form: Ints, errors: RowErrors) -> None:
    def detail(row: int) -> str:
        names = sorted({rules.forms[chain.source].name for chain in chains.all})
        known = listing_some(names, 10 if len(names) <= 10 else 9)
        return f"This model's data has no {rules.display[form[row]]}. It knows {known}."

    is_unknown = chains.start[form] == chains.stop[Stage.BY_NAME][form]
    errors.flag(is_unknown, "species", detail, ErrorCode.UNSUPPORTED_SPECIES)
