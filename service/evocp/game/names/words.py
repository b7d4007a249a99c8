"""Reducing a name, however it was typed, to comparable words."""

import re
import unicodedata

REGIONS = {"alola": "Alolan", "galar": "Galarian", "hisui": "Hisuian", "paldea": "Paldean"}
"""Those that have forms of their own, each with its adjective."""

_REGION_OF_ADJECTIVE = {adjective.lower(): region for region, adjective in REGIONS.items()}
# Only Latin accents fold: kana's voicing marks tell カラカラ (Cubone) from ガラガラ (Marowak).
_FOLDED = dict.fromkeys(range(0x300, 0x370)) | {
    ord("♀"): " female ",
    ord("♂"): " male ",
    ord("œ"): "oe",
    **{hiragana: chr(hiragana + 0x60) for hiragana in range(0x3041, 0x3097)},  # To katakana.
}
# A word also ends where the script changes, as in メガリザードンX.
_WORD = re.compile(r"[a-z0-9]+|[^\W_a-z0-9]+")


def words(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKD", text.casefold()).translate(_FOLDED)
    return _WORD.findall(unicodedata.normalize("NFC", folded))


def key(text: str) -> str:
    """What is left of a name without case, accents, spaces and punctuation."""
    return "".join(words(text))


def label_words(label: str) -> tuple[str, ...]:
    """The words that tell a form's label from its siblings': "Galarian Standard" is `galar`."""
    return tuple(
        _REGION_OF_ADJECTIVE.get(word, word) for word in words(label) if word != "standard"
    )


def region_of(label: str) -> str | None:
    return next((word for word in label_words(label) if word in REGIONS), None)
