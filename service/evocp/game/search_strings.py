"""What to type in the game's search box, which joins terms with `&` and negates one with `!`."""

import csv
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any, Literal

from evocp.game.chains import ANY_IV, Chain
from evocp.game.forms import GENDER_NAMES, GENDERS
from evocp.game.rules import Rules
from evocp.game.tables import BUILT_IN

Language = Literal["en", "de", "fr", "es", "es-419", "it", "pt", "ja", "ko", "zh"]
"""The game's own, in which its search box must be asked."""

STATUSES = ("shadow", "purified", "lucky")


def pokemon_search(rules: Rules, form: int, pokemon: Mapping[str, Any], language: Language) -> str:
    """Finds one Pokémon, by the fields of a request."""
    own, words = _form_terms(rules, form), _words(language)
    terms = [*own, *(status for status in STATUSES if pokemon.get(status))]
    # A form that has a gender overrules the field, as it does in a prediction.
    if "gender" in pokemon and GENDERS.keys().isdisjoint(own):
        terms.append(pokemon["gender"])
    shown = [f"&{words[field]}{pokemon[field]}" for field in ("cp", "hp") if field in pokemon]
    return _joined(terms, language) + "".join(shown)


def chain_search(rules: Rules, chain: Chain, low: int | None, high: int, language: Language) -> str:
    """Finds the Pokémon that can take a chain, from CP `low` to `high`."""
    terms = list(_form_terms(rules, chain.source))
    if chain.gender:
        terms.append(GENDER_NAMES[chain.gender])
    if rules.forms[chain.target].is_mega:
        terms.append("!shadow")
    return f"{_joined(terms, language)}&{_words(language)['cp']}{low or ''}-{high}"


def lookalikes(rules: Rules, chain: Chain) -> list[Chain]:
    """What the other Pokémon that `chain_search` finds would take in its place.

    The search box cannot tell Pumpkaboo's sizes apart, nor which of a Tyrogue's IVs is highest.
    """
    own, dex = _form_terms(rules, chain.source), rules.dex
    if chain.best_iv != ANY_IV:
        return rules.chains.leaving(chain.source)
    found: list[Chain] = []
    for form in rules.names.by_dex[dex[chain.source]]:
        if form != chain.source and _form_terms(rules, form) == own:
            found += [one for one in rules.chains.leaving(form) if one.stage is chain.stage]
    return [one for one in found if dex[one.target] == dex[chain.target] != dex[chain.source]]


@lru_cache(maxsize=4096)
def _form_terms(rules: Rules, form: int) -> tuple[str, ...]:
    """The dex number, which serves in every language, and what tells the form from its siblings."""
    dex, names = rules.forms[form].dex, rules.names
    regions = {names.region(sibling) for sibling in names.by_dex[dex]}
    own = names.region(form)
    terms = [own] if own else [f"!{region}" for region in sorted(filter(None, regions))]
    if (label := rules.forms[form].labels[0].lower()) in GENDERS:
        terms.append(label)
    return str(dex), *terms


def _joined(terms: list[str], language: Language) -> str:
    words = _words(language)
    return "&".join(words.get(term, term) for term in dict.fromkeys(terms))


@cache
def _words(language: Language) -> dict[str, str]:
    """By English term, negated or not."""
    with (BUILT_IN / "search-words.csv").open(encoding="utf-8", newline="") as file:
        (words,) = (row for row in csv.DictReader(file) if row["language"] == language)
    return words | {f"!{term}": f"!{word}" for term, word in words.items()}
