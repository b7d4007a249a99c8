"""Reducing a name, however it was typed, to comparable words."""

import re
import unicodedata
from collections.abc import Set

REGIONS = {"alola": "Alolan", "galar": "Galarian", "hisui": "Hisuian", "paldea": "Paldean"}

# Only Latin accents fold: kana's voicing marks tell カラカラ (Cubone) from ガラガラ (Marowak).
_FOLDED = dict.fromkeys(range(0x300, 0x370)) | {
    ord("♀"): " f ",
    ord("♂"): " m ",
    ord("œ"): "oe",
    **{hiragana: chr(hiragana + 0x60) for hiragana in range(0x3041, 0x3097)},  # To katakana.
}
_WORD = re.compile(r"[^\W_]+")

# Other spellings of the words in forms' labels, with the French of those that decide an evolution.
_SPELLINGS = {
    "alola": "alolan アローラ 阿羅拉 阿罗拉 알로라",
    "galar": "galarian ガラル 伽勒爾 伽勒尔 가라르",
    "hisui": "hisuian ヒスイ 洗翠 히스이",
    "paldea": "paldean パルデア 帕底亞 帕底亚 팔데아",
    "female": "f femelle weiblich hembra femmina",
    "male": "m mannlich macho maschio",
    "normal": "normale",
    "mega": "メガ 超級 超级 메가",
    "primal": "primo ゲンシ 原始 원시",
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
    standard of d de shiny dynamax gigantamax roaming
    ノスガタ 的樣子 的样子""".split()  # noqa: SIM905
).union(STATUSES)

# Japanese and Chinese put no space between a form's word and the species' name.
_UNSPACED = re.compile(
    "|".join(word for word in (*_SYNONYMS, *_FILLERS) if not word.isascii())
    + r"|(?<=[\u3000-\ud7a3])[xyz]"
)


def words(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKD", text.casefold()).translate(_FOLDED)
    if not folded.isascii():
        folded = _UNSPACED.sub(r" \g<0> ", unicodedata.normalize("NFC", folded))
    return _WORD.findall(folded)


def key(text: str) -> str:
    """What is left of a name without case, accents, spaces and punctuation."""
    return "".join(words(text))


def form_words(given: list[str]) -> list[str]:
    """The words that can pick a form, each in its usual spelling."""
    return [_SYNONYMS.get(word, word) for word in given if word not in _FILLERS]


def as_region(word: str, vocabulary: Set[str]) -> str:
    """The region that `word` shortens or misspells, as "G" and "Galarien" do; or `word`."""
    for region in sorted(REGIONS.keys() & vocabulary):
        if word not in vocabulary and (region.startswith(word) or word.startswith(region[:4])):
            return region
    return word
