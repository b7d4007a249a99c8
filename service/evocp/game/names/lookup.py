"""Names as people type them: completing a half-typed one, and saying what is wrong with another."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from evocp.errors import ErrorCode, EvocpError, listing, shorten
from evocp.game.names.glossary import NORMAL, STATUSES, Glossary, Phrase, general_terms
from evocp.game.names.reading import MAX_NAME_LENGTH, Names, Reading
from evocp.game.names.words import REGIONS, key, words


class Suggestion(NamedTuple):
    """A form that a typed name may mean."""

    form: int
    spelling: str
    statuses: list[str]
    """Those that were typed beside the spelling."""
    is_guess: bool
    """The spelling is only like what was typed, and may leave words of it out."""


def find_form(names: Names, name: str) -> int:
    """The one form that `name` means."""
    if len(forms := names.read(name).forms) != 1:
        raise name_error(names, name)
    return forms[0]


def name_error(names: Names, name: str) -> EvocpError:
    """Why `name` means no one form, and what would."""
    reading = names.read(name)
    if reading.forms:
        detail = f"'{shorten(name)}' is ambiguous. Did you mean {names.listed(reading.forms)}?"
        return EvocpError(ErrorCode.AMBIGUOUS_SPECIES, detail, "species")
    detail = f"Unknown species '{shorten(name)}'."
    if similar := _similar(names, name[:MAX_NAME_LENGTH]):
        detail += f" Did you mean {listing(similar)}?"
    if may_be_costume(names, reading):
        detail += " If it wears a costume that evocp does not know, it may not evolve."
    return EvocpError(ErrorCode.UNKNOWN_SPECIES, detail, "species")


def may_be_costume(names: Names, reading: Reading) -> bool:
    """Whether its unknown words could be a costume's, on a species with an evolution to lose."""
    if reading.misplaced or not any(len(word.encode()) > 2 for word in reading.unknown):
        return False
    return not _evolving(names).isdisjoint(reading.species)


def search(names: Names, query: str) -> Iterator[Suggestion]:
    """Forms for a half-typed name, best first. Guesses come only if nothing completes it."""
    terms, rest = _general_terms(query)
    stated, seen = [term for term in terms if term in STATUSES], set()

    def statuses(spelling: str) -> list[str]:
        # "Shadow" is part of Marshadow, and a Shadow Rider is no shadow Pokémon.
        if not stated or key(query) in key(spelling):
            return []
        return [status for status in stated if status not in words(spelling)]

    for form, spelling in _hits(names, query, terms, rest):
        if form not in seen:
            seen.add(form)
            yield Suggestion(form, spelling, statuses(spelling), is_guess=False)
    if not seen:
        others = (word for word in words(query) if general_terms(word).isdisjoint(STATUSES))
        for spelling in _similar(names, " ".join(others)):
            for form in names.read(spelling).forms[:1]:
                yield Suggestion(form, spelling, statuses(spelling), is_guess=True)


def _general_terms(query: str) -> tuple[list[str], str]:
    """The regions and statuses in a query such as "Shadow Mach" or "ガラルジグ", and its rest."""
    terms: list[str] = []
    rest = ""
    for word in words(query):
        phrases, left = ([], word) if word.isascii() else Glossary().unglue(word)
        for phrase in [*phrases, Phrase(left, general_terms(left))]:
            if kept := phrase.terms.intersection([NORMAL, *REGIONS, *STATUSES]):
                terms += kept
            else:
                rest += phrase.text
    return terms, rest


def _hits(names: Names, query: str, terms: list[str], rest: str) -> Iterator[tuple[int, str]]:
    forms, spellings, typed = names.tables.forms, _spellings(names), key(query)
    if not typed:
        yield from ((at, form.name) for at, form in enumerate(forms) if not query.strip())
        return
    reading = names.read(query)
    for form in reading.forms:
        yield form, spellings.get(typed, (forms[form].name,))[0]
    yield from _containing(names, typed)
    if reading.forms and not reading.picked:  # A species alone stands for all of its forms.
        for dex in reading.species:
            yield from ((form, forms[form].name) for form in names.by_dex[dex])

    regions = REGIONS.keys() & terms
    if terms and (rest or regions):
        for form, spelling in _containing(names, rest):
            if regions <= {names.region(form)}:
                yield form, spelling


def _containing(names: Names, typed: str) -> Iterator[tuple[int, str]]:
    spellings = _spellings(names)
    found = [folded for folded in spellings if typed in folded]
    for folded in sorted(found, key=lambda folded: not folded.startswith(typed)):
        spelling, matched = spellings[folded]
        yield from ((form, spelling) for form in matched)


@lru_cache(maxsize=4096)
def _similar(names: Names, name: str) -> list[str]:
    from rapidfuzz import fuzz, process  # Loaded late: most runs misspell nothing.

    if species := names.read(name).species:  # A known species, in an unknown form.
        forms = (names.tables.forms[at] for dex in species for at in names.by_dex[dex][:8])
        return [form.name for form in forms if not form.is_costume]
    typed, by_end, spellings = key(name), _by_end(names), _spellings(names)
    # A slip rarely spoils both ends, and comparing with every name would cost ten predictions.
    starting, ending = by_end.get((0, typed[:1]), []), by_end.get((-1, typed[-2:]), [])
    completions = [one for one in starting if len(typed.encode()) > 2 and one.startswith(typed)]
    # Beside a completion, only what is very like the name is worth a mention.
    cutoff = 85 if completions else 70
    close = process.extract(
        typed, starting + ending, scorer=fuzz.ratio, score_cutoff=cutoff, limit=6
    )
    alike = [folded for folded, score, _ in close if score > close[0][1] - 5]

    by_species: dict[int, str] = {}
    for spelling, forms_meant in map(spellings.__getitem__, completions + alike):
        by_species.setdefault(names.tables.forms[forms_meant[0]].dex, spelling)
    return list(by_species.values())[:3]


@lru_cache(maxsize=4)
def _evolving(names: Names) -> set[int]:
    """The species of which some form can become another."""
    return {names.tables.forms[names.index[branch.source]].dex for branch in names.tables.branches}


@lru_cache(maxsize=4)
def _spellings(names: Names) -> dict[str, tuple[str, list[int]]]:
    """By key, each spelling that search and suggestions offer, and the forms behind it."""
    spellings: dict[str, tuple[str, list[int]]] = {}
    english = len(names.tables.names)
    species = [(folded, name, names.by_dex[dex]) for folded, name, dex in names.translations]
    forms = [(key(name), name, [form]) for name, form in names.index.items()]
    for folded, name, matched in species[:english] + forms + species[english:]:
        spellings.setdefault(folded, (name, matched))
    return spellings


@lru_cache(maxsize=4)
def _by_end(names: Names) -> dict[tuple[int, str], list[str]]:
    """The keys of `_spellings`, by their first letter and by their last two."""
    keys = defaultdict(list)
    for folded in _spellings(names):
        keys[0, folded[:1]].append(folded)
        keys[-1, folded[-2:]].append(folded)
    return dict(keys)
