"""Finding the form that a name means."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from evocp.errors import listing
from evocp.game.forms import GENDER_NAMES, GENDER_SIGNS, GENDERS
from evocp.game.names.words import REGIONS, STATUSES, as_region, form_words, key, words
from evocp.game.tables import Tables

MAX_NAME_LENGTH = 100


class Reading(NamedTuple):
    """All that a name says."""

    forms: tuple[int, ...]
    """What it can mean: one form if it is clear, and none if any of its words is unknown."""
    species: tuple[int, ...] = ()
    """Dex numbers: none if it names no species, and two for Nidoran without a gender."""
    names_form: bool = False
    """Whether any word picks a form. A species alone means its default one."""
    fields: Mapping[str, int] = {}
    """The request fields that it states: 1 for a status, and a code of GENDERS for `gender`."""
    note: str = ""


class Parts(NamedTuple):
    """A name, taken apart."""

    species: tuple[int, ...]
    """Dex numbers: none if it is unknown, and two for Nidoran."""
    form: tuple[str, ...]
    statuses: frozenset[str]


class Names:
    """Names in any of the tables' languages, with a form's words before or after them."""

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.index = {form.name: at for at, form in enumerate(tables.forms)}
        self.by_dex: dict[int, list[int]] = {}
        for at, form in enumerate(tables.forms):
            self.by_dex.setdefault(form.dex, []).append(at)
        self.labels = cache(self._labels)
        self.vocabulary = cache(self._vocabulary)
        self._splits = lru_cache(maxsize=4096)(self._split)
        self._readings = lru_cache(maxsize=8192)(self._read)

    def read(self, name: str, gender: float = 0) -> Reading:
        """`gender` is a code of GENDERS, which tells the Nidorans apart. Any other is none."""
        if len(name) > MAX_NAME_LENGTH:
            return Reading(())
        reading = self._readings(name)
        if len(reading.species) > 1 and gender in GENDER_NAMES:
            return self._readings(f"{name} {GENDER_NAMES[int(gender)]}")
        return reading

    def listed(self, forms: Sequence[int]) -> str:
        return listing(self.tables.forms[form].name for form in forms)

    def split(self, name: str) -> Parts:
        return self._splits(name[:MAX_NAME_LENGTH])

    def _vocabulary(self, dex: int) -> set[str]:
        """The words that the labels of a species' forms are made of."""
        return {word for form in self.by_dex[dex] for label in self.labels(form) for word in label}

    def _split(self, name: str) -> Parts:
        """The reading that leaves the fewest words unexplained: "Lucky" spells Chansey too."""
        given = words(name)[:12]
        readings = [
            self._parts(self._species[spelt], given[:start] + given[start + length :])
            for length in range(len(given), 0, -1)
            for start in range(len(given) - length + 1)
            if (spelt := "".join(given[start : start + length])) in self._species
        ]

        def unexplained(parts: Parts) -> int:
            return len(parts.form and set(parts.form) - self.vocabulary(parts.species[0]))

        number = given[0] if given and not name.lstrip().startswith("-") else ""
        if number.isdecimal() and int(number) in self.by_dex:
            numbered = self._parts([int(number)], given[1:])
            if not unexplained(numbered):  # "10 Pidgeys" is no Caterpie.
                readings.append(numbered)
        return min(readings, key=unexplained, default=Parts((), (), frozenset()))

    def _parts(self, species: list[int], rest: list[str]) -> Parts:
        is_form = "rider" in rest  # Calyrex's Shadow Rider is no shadow Pokémon.
        statuses = {STATUSES[word] for word in rest if word in STATUSES and not is_form}
        form = tuple(as_region(word, self.vocabulary(species[0])) for word in form_words(rest))
        return Parts(tuple(species), form, frozenset(statuses))

    def labelled(self, dex: int, wanted: Sequence[str]) -> list[int]:
        """The species' forms that have `wanted` as a label or, failing that, within one."""
        forms = self.by_dex[dex]
        if not wanted:
            return forms[:1]
        labels = [(form, label) for form in forms for label in self.labels(form)]
        exact = [
            form
            for form, label in labels
            if set(label) == set(wanted) or "".join(label) == "".join(wanted)
        ]
        partial = [form for form, label in labels if set(wanted) < set(label)]
        plain = forms[:1] if list(wanted) == ["normal"] else []
        return list(dict.fromkeys(exact[:1] or partial or plain))

    def _labels(self, form: int) -> list[list[str]]:
        return [form_words(words(label)) for label in self.tables.forms[form].labels]

    def region(self, form: int) -> str | None:
        return next((word for word in self.labels(form)[0] if word in REGIONS), None)

    def _read(self, name: str) -> Reading:
        species, wanted, statuses = self.split(name)
        fields = dict.fromkeys(statuses, 1)
        forms = [form for dex in species for form in self.labelled(dex, wanted)]
        if len(genders := GENDERS.keys() & wanted) == 1:
            fields["gender"] = GENDERS[genders.pop()]
            if not forms:
                wanted = tuple(word for word in wanted if word not in GENDERS)
                forms = [form for dex in species for form in self.labelled(dex, wanted)]
        note = "A Gigantamax Pokémon may not evolve." if "gigantamax" in words(name) else ""
        forms = [self.index[name]] if name in self.index else forms
        return Reading(tuple(forms), species, bool(wanted), fields, note)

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
        species: dict[str, list[int]] = {}
        for folded, spelling, dex in self.translations:
            species.setdefault(folded, [dex])
            if gender := GENDER_SIGNS.get(spelling[-1]):
                species[key(spelling[:-1]) + gender] = [dex]
                sharing = species.setdefault(key(spelling[:-1]), [])
                sharing += [] if dex in sharing else [dex]
        return species
