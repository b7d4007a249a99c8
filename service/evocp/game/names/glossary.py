"""What the words beside a species' name mean, in any language.

Each stands for a *term*: an English word of a form's label, such as `dusk`, or one that can go with
any species, such as `shadow`. data/words.csv has the terms' other spellings.
"""

import csv
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from evocp.game.forms import GENDERS, Form
from evocp.game.names.words import REGIONS, key, label_words
from evocp.game.tables import BUILT_IN

STATUSES = ("shadow", "purified", "lucky", "traded")
NORMAL = "normal"
"""Words that say no more than the species' name does."""
KIND_OF_FORM = "kind of form"
"""Words such as "size" and "cloak", which mean something only beside a form's own word."""
# fmt: off
LAST_DEX_OF_REGION = {
    "kanto": 151, "johto": 251, "hoenn": 386, "sinnoh": 493, "unova": 649,
    "kalos": 721, "alola": 809, "galar": 898, "hisui": 905, "paldea": 1025,
}
# fmt: on
COMMON_FORMS = (*LAST_DEX_OF_REGION, "mega", "primal")
"""Words that are known to name a form, even beside a species that has no such form."""

TRAITS = (*STATUSES, *GENDERS, "gigantamax", "dynamax", "shiny")
"""What can be true of a Pokémon in any form."""

_LONGEST_SPELLING = 24
_SHORTEST_FRAGMENT = 3  # Fewer Latin letters are more likely a slip than a word.

_Meanings = dict[str, frozenset[str]]
"""By the key of a spelling, the terms that it can stand for."""


class Phrase(NamedTuple):
    text: str
    terms: frozenset[str]
    """What it can stand for: nothing if it is unknown, and several if it is ambiguous."""


class Glossary:
    """For one species' forms or, without arguments, for what can go with any species.

    `name` is the key of the species' name as it was typed, and `languages` are those that spell it
    so. They settle a word such as Maxi, which is Large in French and Super in Italian.
    """

    def __init__(
        self, forms: Sequence[Form] = (), name: str = "", languages: Collection[str] = ()
    ) -> None:
        # Costumes' labels are too many, and too arbitrary, for a letter to stand for one.
        unworn = _terms_of(form for form in forms if not form.is_costume)
        terms = unworn | {term for term in _terms_of(forms) if len(term) > 1}
        self._english = _meanings(unworn, ["en"])
        # A form's name may repeat the species': "Rotom (Heat Rotom)".
        self._own = {name: frozenset([NORMAL])} | _meanings(terms) | _meanings(terms, languages)

    def phrases(self, words: Sequence[str]) -> Iterator[Phrase]:
        """The words in order, with each longest run that is one spelling taken together."""
        start = 0
        while start < len(words):
            stop = len(words)
            while stop > start + 1 and not self._terms("".join(words[start:stop])):
                stop -= 1
            yield from self._phrases_in(" ".join(words[start:stop]))
            start = stop

    def unglue(self, word: str) -> tuple[list[Phrase], str]:
        """The spellings that `word` begins with, run together as in Sandumhang; and its rest."""
        found = []
        while word:
            shortest = _SHORTEST_FRAGMENT if word.isascii() else 1
            lengths = range(min(len(word), _LONGEST_SPELLING), shortest - 1, -1)
            start = next(filter(self._terms, (word[:length] for length in lengths)), "")
            if not start:
                break
            found.append(Phrase(start, self._terms(start)))
            word = word.removeprefix(start)
        return found, word

    def _shortened(self, word: str) -> frozenset[str]:
        """The terms whose spelling `word` begins, as "G" does Galarian's. English comes first."""
        if word.isdecimal():
            return frozenset()
        found = _beginning_with(word, self._english)
        if not found and len(word) >= _SHORTEST_FRAGMENT:
            found = _beginning_with(word, self._own) - {NORMAL}
        # Regions are often misspelt after their first four letters: "Galarien", "Hisuin".
        return found or _beginning_with(word[:4], self._english).intersection(REGIONS)

    def _phrases_in(self, text: str) -> list[Phrase]:
        word = text.replace(" ", "")
        terms = self._terms(word)
        is_initial = len(word) < _SHORTEST_FRAGMENT and word.isascii() and word not in self._own
        if is_initial and (forms := self._shortened(word)):
            # The D of "Deoxys-D" is not that of "d'Alola", but an M may still be a gender.
            terms = forms | terms.intersection(GENDERS)
        if terms:
            return [Phrase(text, terms)]
        pieces, rest = self.unglue(word)
        return [Phrase(text, self._shortened(word))] if rest else pieces

    def _terms(self, spelling: str) -> frozenset[str]:
        return self._own.get(spelling) or general_terms(spelling)


def general_terms(spelling: str) -> frozenset[str]:
    """What the key of a spelling means beside any species."""
    return _general_meanings().get(spelling, frozenset())


def _terms_of(forms: Iterable[Form]) -> set[str]:
    """Each of their labels, and each word of one. A Shadow Rider is no shadow Pokémon."""
    labels = [label_words(label) for form in forms for label in form.labels]
    return {term for label in labels for term in (*label, " ".join(label))} - {"", *STATUSES}


def _beginning_with(word: str, meanings: _Meanings) -> frozenset[str]:
    return frozenset().union(*(terms for one, terms in meanings.items() if one.startswith(word)))


@cache
def _general_meanings() -> _Meanings:
    return _meanings([NORMAL, KIND_OF_FORM, *TRAITS, *COMMON_FORMS])


def _meanings(terms: Iterable[str], languages: Collection[str] | None = None) -> _Meanings:
    meanings: _Meanings = defaultdict(frozenset)
    for term in terms:
        for language, spelling in _spellings(term):
            if languages is None or language in languages:
                meanings[spelling] |= {term}
    return dict(meanings)


@cache
def _spellings(term: str) -> list[tuple[str, str]]:
    """Each language with the key of a spelling, beginning with the term itself."""
    cells = _table().get(term, {}).items()
    others = [(language, one) for language, cell in cells for one in cell.split("|") if one]
    return [(language, key(one)) for language, one in [("en", term), *others]]


@cache
def _table() -> dict[str, dict[str, str]]:
    with (BUILT_IN / "words.csv").open(encoding="utf-8", newline="") as file:
        return {row.pop("term"): row for row in csv.DictReader(file)}
