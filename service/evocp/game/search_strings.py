"""What to type in the game's search box, which joins terms with `&`."""

from functools import lru_cache

from evocp.game.chains import Chain
from evocp.game.rules import Rules


@lru_cache(maxsize=4096)
def search_string(rules: Rules, form: int) -> str:
    """The dex number, which serves in every language, and what tells the form's region apart."""
    dex, names = rules.forms[form].dex, rules.names
    regions = {names.region(sibling) for sibling in names.by_dex[dex]}
    own = names.region(form)
    terms = [own] if own else [f"!{region}" for region in sorted(filter(None, regions))]
    return "&".join([str(dex), *terms])


def lookalikes(rules: Rules, chain: Chain) -> list[Chain]:
    """The same evolution, from each other form that the source's search string finds too."""
    own, dex = search_string(rules, chain.source), rules.dex
    return [
        other
        for form in rules.names.by_dex[dex[chain.source]]
        if form != chain.source and search_string(rules, form) == own
        for other in (rules.chains.all[at] for at in rules.chains.of(form))
        if other.stage is chain.stage and dex[other.target] == dex[chain.target] != dex[form]
    ]
