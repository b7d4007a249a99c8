"""Finding the form that a name means."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from evocp.errors import ErrorCode, EvocpError, listing, shorten
from evocp.game.tables import Tables
from evocp.game.words import REGIONS, STATUSES, form_words, key, words

MAX_NAME_LENGTH = 100
_GENDER_SIGNS = {"♀": "female", "♂": "male"}


class Parts(NamedTuple):
    """A name, taken apart."""

    species: tuple[int, ...]
    """Dex numbers: none if it is unknown, and two for Nidoran."""
    form: tuple[str, ...]
    statuses: frozenset[str]


class Names:
    """Names in any of the tables' languages, with a form's words before or after them."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self.index = {form.name: at for at, form in enumerate(tables.forms)}
        self.by_dex: dict[int, list[int]] = {}
        for at, form in enumerate(tables.forms):
            self.by_dex.setdefault(form.dex, []).append(at)
        self._splits = lru_cache(maxsize=4096)(self._split)
        self._matches = lru_cache(maxsize=8192)(self._match)

    def find(self, name: str, *, suggest: bool = True) -> int:
        """The one form that `name` means. A species alone means its default form."""
        if name in self.index:
            return self.index[name]
        forms = self._matches(name) if len(name) <= MAX_NAME_LENGTH else ()
        if len(forms) == 1:
            return forms[0]
        if forms:
            detail = f"'{name}' is ambiguous. Did you mean {self.listed(forms)}?"
            raise EvocpError(ErrorCode.AMBIGUOUS_SPECIES, detail, "species")
        detail = f"Unknown species '{shorten(name)}'."
        if suggest and (similar := self._similar(name[:MAX_NAME_LENGTH])):
            detail += f" Did you mean {listing(similar)}?"
        raise EvocpError(ErrorCode.UNKNOWN_SPECIES, detail, "species")

    def listed(self, forms: Sequence[int]) -> str:
        return listing(self._tables.forms[form].name for form in forms)

    def split(self, name: str) -> Parts:
        return self._splits(name[:MAX_NAME_LENGTH])

    def vocabulary(self, dex: int) -> set[str]:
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
        return Parts(tuple(species), tuple(form_words(rest)), frozenset(statuses))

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

    def labels(self, form: int) -> list[list[str]]:
        return [form_words(words(label)) for label in self._tables.forms[form].labels]

    def is_regional(self, form: int) -> bool:
        return not REGIONS.keys().isdisjoint(self.labels(form)[0])

    def search(self, query: str) -> Iterator[tuple[int, str]]:
        """Forms for a half-typed name, best first, each with the spelling that matched."""
        typed = key(query)
        seen = set()
        for form, spelling in self._hits(query, typed):
            if form not in seen:
                seen.add(form)
                yield form, spelling
        if not seen:
            for spelling in self._similar(query):
                yield from ((form, spelling) for form in self._matches(spelling)[:1])

    def _hits(self, query: str, typed: str) -> Iterator[tuple[int, str]]:
        forms = self._tables.forms
        if not typed:
            yield from ((at, form.name) for at, form in enumerate(forms) if not query.strip())
            return
        for form in self._matches(query):
            yield form, self._spellings.get(typed, (forms[form].name,))[0]
        found = [folded for folded in self._keys if typed in folded]
        for folded in sorted(found, key=lambda folded: not folded.startswith(typed)):
            spelling, matched = self._spellings[folded]
            yield from ((form, spelling) for form in matched)

    def _match(self, name: str) -> tuple[int, ...]:
        species, wanted, _ = self.split(name)
        return tuple(form for dex in species for form in self.labelled(dex, wanted))

    def _similar(self, name: str) -> list[str]:
        from rapidfuzz import fuzz, process  # Loaded late: most runs misspell nothing.

        if species := self.split(name).species:  # A known species, in an unknown form.
            return [self._tables.forms[at].name for dex in species for at in self.by_dex[dex][:8]]
        close = process.extract(key(name), self._keys, scorer=fuzz.ratio, score_cutoff=70, limit=3)
        return [self._spellings[folded][0] for folded, score, _ in close if score > close[0][1] - 5]

    @cached_property
    def _translations(self) -> list[tuple[str, str, int]]:
        """(key, spelling, dex) for every species' name, English first."""
        return [
            (key(names[language]), names[language], dex)
            for language in range(len(self._tables.languages))
            for dex, names in self._tables.names.items()
            if names[language]
        ]

    @cached_property
    def _species(self) -> dict[str, list[int]]:
        species: dict[str, list[int]] = {}
        for folded, spelling, dex in self._translations:
            species.setdefault(folded, [dex])
            if gender := _GENDER_SIGNS.get(spelling[-1]):
                species[key(spelling[:-1]) + gender] = [dex]
                sharing = species.setdefault(key(spelling[:-1]), [])
                sharing += [] if dex in sharing else [dex]
        return species

    @cached_property
    def _spellings(self) -> dict[str, tuple[str, list[int]]]:
        """By key, each spelling that search and suggestions offer, and the forms behind it."""
        spellings: dict[str, tuple[str, list[int]]] = {}
        english = len(self._tables.names)
        species = [(folded, name, self.by_dex[dex]) for folded, name, dex in self._translations]
        forms = [(key(name), name, [form]) for name, form in self.index.items()]
        for folded, name, matched in species[:english] + forms + species[english:]:
            spellings.setdefault(folded, (name, matched))
        return spellings

    @cached_property
    def _keys(self) -> list[str]:
        return list(self._spellings)
