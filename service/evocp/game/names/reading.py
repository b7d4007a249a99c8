"""Finding the form that a name means."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from evocp.errors import listing
from evocp.game.forms import GENDER_NAMES, GENDER_SIGNS, GENDERS
from evocp.game.names.glossary import (
    COMMON_FORMS,
    KIND_OF_FORM,
    LAST_DEX_OF_REGION,
    NORMAL,
    STATUSES,
    TRAITS,
    Glossary,
    Phrase,
)
from evocp.game.names.words import REGIONS, key, label_words, region_of, words
from evocp.game.tables import Tables

MAX_NAME_LENGTH = 100
_MOST_WORDS = 16
_LONGEST_SPECIES = 20  # In the characters of its key.
_NOTES = {
    "gigantamax": "A Gigantamax Pokémon may not evolve.",
    "dynamax": "Being able to dynamax has no bearing on CP.",
    "shiny": "Being shiny has no bearing on CP.",
}


class Reading(NamedTuple):
    """All that a name says."""

    forms: tuple[int, ...] = ()
    """What it can mean: one form if it is clear, and none if any word is unknown or misplaced."""
    species: tuple[int, ...] = ()
    """Dex numbers: none if it names no species, and two for Nidoran without a gender."""
    fields: Mapping[str, int] = {}
    """The request fields that it states: 1 for a status, and a code of GENDERS for `gender`."""
    note: str = ""
    picked: tuple[int, ...] = ()
    """The forms that its known words pick. It is empty for a species alone."""
    unknown: tuple[str, ...] = ()
    """Words that mean nothing here. They may be a costume's."""
    misplaced: tuple[str, ...] = ()
    """Words that are known, and cannot be true of it: "Alolan Pidgey", "male female Combee"."""
    may_not_evolve: bool = False
    """Whether the game may not let it evolve at all. `note` says why."""

    @property
    def statuses(self) -> list[str]:
        return [status for status in STATUSES if status in self.fields]


class _Label(NamedTuple):
    form: int
    words: frozenset[str]

    def has(self, terms: frozenset[str]) -> bool:
        return any(self.words.issuperset(term.split()) for term in terms)


class Names:
    """Names in any of the tables' languages, with a form's words before or after them."""

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.index = {form.name: at for at, form in enumerate(tables.forms)}
        self.by_dex: dict[int, list[int]] = {}
        for at, form in enumerate(tables.forms):
            self.by_dex.setdefault(form.dex, []).append(at)
        self._readings = lru_cache(maxsize=2**14)(self._read)  # More than a batch can hold.
        self._labels = cache(self._labels_of)
        self._glossaries = lru_cache(maxsize=2048)(self._glossary)

    def read(self, name: str, gender: float = 0) -> Reading:
        """`gender` is a code of GENDERS, which tells the Nidorans apart. Any other is none."""
        if len(name) > MAX_NAME_LENGTH:
            return Reading()
        reading = self._readings(name)
        if len(reading.species) > 1 and gender in GENDER_NAMES:
            return self._readings(f"{name} {GENDER_NAMES[int(gender)]}")
        return reading

    def read_as(self, dex: int, beside: str) -> Reading:
        """The reading of a known species, with these words beside it."""
        return self._interpret([dex], "", words(beside[:MAX_NAME_LENGTH]))

    def listed(self, forms: Sequence[int]) -> str:
        return listing(self.tables.forms[form].name for form in forms)

    def region(self, form: int) -> str | None:
        return region_of(self.tables.forms[form].labels[0])

    @cached_property
    def translations(self) -> list[tuple[str, str, int]]:
        """(key, spelling, dex) for every species' name, English first."""
        return [
            (key(names[language]), names[language], dex)
            for language in range(len(self.tables.languages))
            for dex, names in self.tables.names.items()
            if names[language]
        ]

    @cached_property
    def _species(self) -> dict[str, list[int]]:
        """The dex numbers that the key of a name can mean."""
        species: dict[str, list[int]] = {}
        for folded, spelling, dex in self.translations:
            species.setdefault(folded, [dex])
            if gender := GENDER_SIGNS.get(spelling[-1]):
                species[key(spelling[:-1]) + gender[0]] = [dex]  # "NidoranF".
                sharing = species.setdefault(key(spelling[:-1]), [])
                sharing += [] if dex in sharing else [dex]
        return species

    def _read(self, name: str) -> Reading:
        """The reading that leaves the fewest words unexplained: "Mewtwo X" has Mew in it too."""
        if name in self.index:
            form = self.tables.forms[at := self.index[name]]
            is_plain = name == self.tables.names[form.dex][0]
            return Reading((at,), (form.dex,), picked=() if is_plain else (at,))
        given = words(name)
        if species := self._species.get("".join(given)):
            return Reading(tuple(self.by_dex[dex][0] for dex in species), tuple(species))
        if not given or len(given) > _MOST_WORDS:
            return Reading()
        readings = list(self._around_each_species(" ".join(given)))
        if given[0].isdecimal() and int(given[0]) in self.by_dex and name.lstrip()[0] != "-":
            numbered = self._interpret([int(given[0])], "", given[1:])
            if not numbered.unknown:  # "10 Pidgeys" is no Caterpie.
                readings.append(numbered)
        return min(readings, key=lambda one: len(one.unknown + one.misplaced), default=Reading())

    def _around_each_species(self, text: str) -> Iterator[Reading]:
        """A reading for each species' name within `text`, the earliest and longest first."""
        places = [at for at, letter in enumerate(text) if letter != " "]
        letters = text.replace(" ", "")
        tried = set(STATUSES)  # "Lucky" is Chansey in romaji, but only when it stands alone.
        for start in range(len(letters)):
            for stop in range(min(start + _LONGEST_SPECIES, len(letters)), start, -1):
                if (spelt := letters[start:stop]) in self._species and spelt not in tried:
                    tried.add(spelt)
                    species = self._species[spelt]
                    before, after = text[: places[start]], text[places[stop - 1] + 1 :]
                    # Within a word, as in アローラロコン, it counts only if all the rest is known.
                    glued = before.rpartition(" ")[2], after.partition(" ")[0]
                    glossary = self._glossaries(species[0], spelt)
                    if not any(glossary.unglue(fragment)[1] for fragment in glued):
                        yield self._interpret(species, spelt, f"{before} {after}".split())

    def _glossary(self, dex: int, spelt: str) -> Glossary:
        names = self.tables.names[dex]
        spellings = zip(self.tables.languages, names, strict=False)
        languages = [language for language, name in spellings if key(name or names[0]) == spelt]
        return Glossary([self.tables.forms[at] for at in self.by_dex[dex]], spelt, languages)

    def _labels_of(self, dex: int) -> list[_Label]:
        return [
            _Label(at, frozenset(label_words(label)))
            for at in self.by_dex[dex]
            for label in self.tables.forms[at].labels
        ]

    def _interpret(self, species: list[int], spelt: str, beside: list[str]) -> Reading:
        phrases = list(self._glossaries(species[0], spelt).phrases(beside))
        labels = self._labels(species[0])
        picked, unknown, misplaced = _pick(species[0], phrases, labels)
        if unknown:  # "Party Hat" shares a word with a known costume, and is another.
            labels = [label for label in labels if not self.tables.forms[label.form].is_costume]
            picked, unknown, misplaced = _pick(species[0], phrases, labels)

        terms = {term for phrase in phrases for term in phrase.terms}
        fields = {status: 1 for status in STATUSES if status in terms}
        if len(genders := sorted(terms.intersection(GENDERS))) > 1:
            misplaced += genders
        elif genders:
            fields["gender"] = GENDERS[genders[0]]
            species = self._species.get(spelt + genders[0], species)  # One of the Nidorans.

        forms = picked or [self.by_dex[dex][0] for dex in species]
        return Reading(
            () if unknown or misplaced else tuple(forms),
            tuple(species),
            fields,
            " ".join(note for term, note in _NOTES.items() if term in terms),
            tuple(picked),
            tuple(unknown),
            tuple(misplaced),
            may_not_evolve="gigantamax" in terms,
        )


def _pick(
    dex: int, phrases: list[Phrase], labels: list[_Label]
) -> tuple[list[int], list[str], list[str]]:
    """The forms that phrases narrow a species' labels to; and those unknown and misplaced."""
    home = next((region for region, last in LAST_DEX_OF_REGION.items() if dex <= last), None)
    picked, either, unknown, misplaced = [], [], [], []
    # A region decides the stats, so it stands where another word contradicts it.
    regions_first = sorted(phrases, key=lambda one: one.terms.isdisjoint(LAST_DEX_OF_REGION))
    for text, terms in _about_forms(regions_first):
        fitting = [label for label in labels if label.has(terms)]
        native = [label for label in labels if label.words.isdisjoint(REGIONS)]
        if len(terms) > 1 and not terms.isdisjoint(GENDERS):  # The M of "Gengar-M".
            either = [labels[0].form, *_closest(fitting)]
        elif fitting:
            labels, picked = fitting, _closest(fitting)
        elif home in terms and native:  # "Kanto Vulpix".
            labels = native
        elif not terms.isdisjoint(COMMON_FORMS):
            misplaced.append(text)
        elif terms.isdisjoint(GENDERS):
            unknown.append(text)
    return picked or list(dict.fromkeys(either)), unknown, misplaced


def _about_forms(phrases: list[Phrase]) -> list[Phrase]:
    """Without statuses and the like, and without "size" or "cloak" beside a form's own word."""
    idle = {NORMAL, *STATUSES, *_NOTES}
    if any(one.terms.difference([KIND_OF_FORM, *TRAITS]) for one in phrases):
        idle.add(KIND_OF_FORM)
    return [one for one in phrases if not (one.terms and one.terms <= idle)]


def _closest(labels: list[_Label]) -> list[int]:
    """The forms of those that add no word to another: Galarian Darmanitan, and not its Zen mode."""
    closest = (one for one in labels if not any(other.words < one.words for other in labels))
    return list(dict.fromkeys(label.form for label in closest))
