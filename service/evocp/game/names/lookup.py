"""Names as people type them: completing a half-typed one, and saying what is wrong with another."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from evocp.errors import ErrorCode, EvocpError, listing, shorten
from evocp.game.names.reading import MAX_NAME_LENGTH, Names
from evocp.game.names.words import REGIONS, STATUSES, form_words, key, words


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
    if forms := names.read(name).forms:
        detail = f"'{name}' is ambiguous. Did you mean {names.listed(forms)}?"
        return EvocpError(ErrorCode.AMBIGUOUS_SPECIES, detail, "species")
    detail = f"Unknown species '{shorten(name)}'."
    if similar := _similar(names, name[:MAX_NAME_LENGTH]):
        detail += f" Did you mean {listing(similar)}?"
    species, wanted, _ = names.split(name)
    if species and wanted and REGIONS.keys().isdisjoint(wanted):
        detail += " If it wears a costume that evocp does not know, it may not evolve."
    return EvocpError(ErrorCode.UNKNOWN_SPECIES, detail, "species")


def search(names: Names, query: str) -> Iterator[Suggestion]:
    """Forms for a half-typed name, best first. Guesses come only if nothing completes it."""
    given, seen = words(query), set()
    stated = [word for word in given if word in STATUSES]

    def statuses(spelling: str) -> list[str]:
        # "Shadow" is part of Marshadow, and a Shadow Rider is no shadow Pokémon.
        if not stated or key(query) in key(spelling):
            return []
        return [STATUSES[word] for word in stated if word not in words(spelling)]

    for form, spelling in _hits(names, query):
        if form not in seen:
            seen.add(form)
            yield Suggestion(form, spelling, statuses(spelling), is_guess=False)
    if not seen:
        for spelling in _similar(names, " ".join(word for word in given if word not in stated)):
            for form in names.read(spelling).forms[:1]:
                yield Suggestion(form, spelling, statuses(spelling), is_guess=True)


def _hits(names: Names, query: str) -> Iterator[tuple[int, str]]:
    forms, spellings, typed = names.tables.forms, _spellings(names), key(query)
    if not typed:
        yield from ((at, form.name) for at, form in enumerate(forms) if not query.strip())
        return
    for form in names.read(query).forms:
        yield form, spellings.get(typed, (forms[form].name,))[0]
    yield from _containing(names, typed)
    species, wanted, _ = names.split(query)
    if not wanted:  # A species alone, as by its dex number, stands for all of its forms.
        yield from ((form, forms[form].name) for dex in species for form in names.by_dex[dex])

    # A region or a status in any language, beside part of a name: "ガラルジグ", "Shadow Mach".
    given = words(query)
    regions = REGIONS.keys() & form_words(given)
    rest = [word for word in given if regions.isdisjoint(form_words([word])) and form_words([word])]
    if rest != given and (rest or regions):
        for form, spelling in _containing(names, "".join(rest)):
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

    if species := names.split(name).species:  # A known species, in an unknown form.
        forms = (names.tables.forms[at] for dex in species for at in names.by_dex[dex][:8])
        return [form.name for form in forms if not form.is_costume]
    typed, by_end = key(name), _by_end(names)
    # A slip rarely spoils both ends, and comparing with every name would cost ten predictions.
    near = by_end.get((0, typed[:1]), []) + by_end.get((-1, typed[-2:]), [])
    close = process.extract(typed, near, scorer=fuzz.ratio, score_cutoff=70, limit=6)
    best = dict.fromkeys(folded for folded, score, _ in close if score > close[0][1] - 5)
    return [_spellings(names)[folded][0] for folded in best][:3]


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
