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
_SPELLINGS = {
    "alola": "alolan アローラ アローラのすがた 阿羅拉 阿罗拉 알로라",
    "galar": "galarian ガラル ガラルのすがた 伽勒爾 伽勒尔 가라르",
    "hisui": "hisuian ヒスイ ヒスイのすがた 洗翠 히스이",
    "paldea": "paldean パルデア パルデアのすがた 帕底亞 帕底亚 팔데아",
    "female": "f femelle",
    "male": "m",
    "normal": "normale",
    "primal": "primo",
    "armored": "armor armoured",
    "defense": "defence",
    "ten": "10",
    "fifty": "50",
    "complete": "100",
    "small": "mini",
    "average": "medium",
    "large": "maxi",
    "super": "jumbo xl",
    "plant": "plante",
    "sandy": "sable",
    "trash": "dechet",
    "dusk": "crepusculaire tempo",
}
_SYNONYMS = {other: word for word, others in _SPELLINGS.items() for other in others.split()}

STATUSES = {
    "lucky": "lucky",
    "shadow": "shadow",
    "obscur": "shadow",
    "purified": "purified",
    "purifie": "purified",
}

# Words that come with a name and never tell one form from another.
_FILLERS = frozenset(
    """form forme size taille cloak cape mode style breed percent flower pattern drive
    standard of d de shiny dynamax gigantamax""".split()  # noqa: SIM905
).union(STATUSES)


def words(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKD", text.casefold()).translate(_FOLDED)
    return _WORD.findall(unicodedata.normalize("NFC", folded))


def key(text: str) -> str:
    """What is left of a name without case, accents, spaces and punctuation."""
    return "".join(words(text))


def form_words(given: list[str]) -> list[str]:
    """The words that can pick a form, each in its usual spelling."""
    return [_SYNONYMS.get(word, word) for word in given if word not in _FILLERS]
