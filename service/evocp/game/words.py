"""Reducing a name, however it was typed, to comparable words."""

import re
import unicodedata

REGIONS = {"alola": "Alolan", "galar": "Galarian", "hisui": "Hisuian", "paldea": "Paldean"}

# Only Latin accents fold: kana's voicing marks tell カラカラ (Cubone) from ガラガラ (Marowak).
_FOLDED = dict.fromkeys(range(0x300, 0x370)) | {
    ord("♀"): " f ",
    ord("♂"): " m ",
    ord("œ"): "oe",
}
_WORD = re.compile(r"[^\W_]+")

# Other spellings of the words in forms' labels, with the French of those that decide an evolution.
_SYNONYMS = {
    **{adjective.lower(): region for region, adjective in REGIONS.items()},
    "f": "female",
    "femelle": "female",
    "m": "male",
    "10": "ten",
    "50": "fifty",
    "100": "complete",
    "armor": "armored",
    "armoured": "armored",
    "defence": "defense",
    "medium": "average",
    "jumbo": "super",
    "xl": "super",
    "normale": "normal",
    "mini": "small",
    "maxi": "large",
    "plante": "plant",
    "sable": "sandy",
    "dechet": "trash",
    "crepusculaire": "dusk",
    "tempo": "dusk",
    "primo": "primal",
}

# Words that come with a name and never tell one form from another.
_FILLERS = frozenset(
    """form forme size taille cloak cape mode style breed percent flower pattern drive
    standard of d de shadow obscur purified purifie lucky shiny dynamax gigantamax""".split()  # noqa: SIM905
)


def words(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKD", text.casefold()).translate(_FOLDED)
    return _WORD.findall(unicodedata.normalize("NFC", folded))


def key(text: str) -> str:
    """What is left of a name without case, accents, spaces and punctuation."""
    return "".join(words(text))


def form_words(given: list[str]) -> list[str]:
    """The words that can pick a form, each in its usual spelling."""
    return [_SYNONYMS.get(word, word) for word in given if word not in _FILLERS]
