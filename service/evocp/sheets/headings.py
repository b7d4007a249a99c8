"""Which column of a file holds which field."""

from collections.abc import Sequence
from dataclasses import dataclass

from evocp.errors import ErrorCode, EvocpError, shorten
from evocp.game.names.words import key
from evocp.inference.request.fields import FIELD_OF_COLUMN, IV_COLUMNS
from evocp.sheets.iv_columns import HP_HEADINGS, keep_iv_columns

_POKEMON = "ポケモン 포켓몬 寶可夢 宝可梦"
_NAME = "name nom nome nombre 名前 なまえ ポケモン名 이름 名稱 名称 名字"
# A request field's own name is always a heading for it. These are the others, best first: a plain
# sheet's, Poke Genie's and Calcy IV's, in the game's languages.
_OTHER_HEADINGS = {
    "species": f"pokemon pokemon_name espèce especie specie spezies {_POKEMON} {_NAME}",
    "gender": "sex sexe sexo sesso género genere geschlecht 性別 性别 성별",
    "cp": "pc wp pl combat_power",
    "hp": "max_hp pv kp ps",
    "stardust": "power_up_stardust dust dust_cost poussières sternenstaub ほしのすな",
    "level": (
        "lvl lv level_min niveau niveau_min nivel nivel_min livello livello_min "
        "レベル 레벨 等級 等级"
    ),
    "lucky": "chanceux glücks suerte fortunato sortudo キラ 반짝반짝 亮晶晶",
    "weight": "weight_kg poids",
    "height": "height_m taille",
}
# Other columns: the field that each bears on, and its headings.
_AUXILIARY = {
    "name": ("species", _NAME),
    "dex": ("species", "pokemon_number nr dex pokedex"),
    "form": (
        "species",
        "form forme forma formato variant フォルム すがた 폼 모습 形態 形态 樣子 样子",
    ),
    "mega": ("species", "temp_evo"),
    "level_max": ("level", "level_max niveau_max nivel_max livello_max"),
    "possible_levels": ("level", "possible_levels"),
    "unique": ("ivs", "unique"),
    "status": (
        "shadow",
        "shadow/purified obscur/purifié crypto/erlöst oscuro/purificado ombra/purificato "
        "sombroso/purificado シャドウ/ライト 그림자/정화 暗影/淨化 暗影/净化",
    ),
    "shadow_form": ("shadow", "shadow_form"),
    "boosted": ("best_buddy", "buddy_boosted"),
    "grams": ("weight", "weight_g"),
    "centimetres": ("height", "height_cm"),
    "form_new": ("evolves_to", "form_new"),
    "cp_new": ("cp_new", "cp_new new_cp cp_after evolved_cp"),
    "hp_new": ("hp_new", "hp_new new_hp hp_after evolved_hp"),
    "reporter": ("reporter", "reporter"),
    "time": ("time", "time timestamp"),
    "id": ("id", "id"),
    "nickname": ("nickname", "nickname nick surnom"),
    "history": ("history", "ancestor"),
}
FIELD_OF_AUXILIARY = {column: field for column, (field, _) in _AUXILIARY.items()}
_SPELLINGS = {column: headings for column, (_, headings) in _AUXILIARY.items()} | {
    column: f"{column} {_OTHER_HEADINGS.get(column, '')}"
    for column in FIELD_OF_COLUMN
    if column not in IV_COLUMNS
}
_HEADINGS = {column: list(map(key, spellings.split())) for column, spellings in _SPELLINGS.items()}
_ONLY_CALCYS = {"Ancestor?", "Unique?", "possibleLevels", "ShadowForm"}
_LONGEST_HEADING = 50

SMALL_UNITS = {"weight": ("grams", 1000), "height": ("centimetres", 100)}
"""Columns that hold a field in another unit, and how many of those make one."""


@dataclass(frozen=True)
class Columns:
    at: dict[str, int]
    """Each field's position."""
    is_calcy: bool

    @property
    def is_export(self) -> bool:
        """Whether an app wrote the file, so that its dex numbers can be trusted."""
        return "status" in self.at or "unique" in self.at

    def gives(self, field: str) -> bool:
        return field in self.at or SMALL_UNITS.get(field, ("",))[0] in self.at

    def require(self, field: str) -> None:
        if not self.gives(field):
            raise EvocpError(ErrorCode.INVALID_FILE, f"The file has no '{field}' column.", field)


def missing_column(header: Sequence[str]) -> str | None:
    """What a row lacks to be a header. A level can stand in for CP."""
    keys = _keys(header)
    named = _fields_named(keys)
    if "species" not in named:
        return "species"
    return None if "cp" in named or "level" in named else "cp"


def find_columns(header: Sequence[str], sample: Sequence[Sequence[str]]) -> Columns:
    """`sample` is the first rows, which tell IVs from base stats under a bare `attack`."""
    keys = _keys(header)
    ivs = keep_iv_columns(keys, sample)
    # A sheet may have an HP among its IVs, and another for the HP itself.
    if "stamina_iv" in ivs and keys[ivs["stamina_iv"]] in HP_HEADINGS:
        keys[ivs["stamina_iv"]] = "staminaiv"
    at = _fields_named(keys) | ivs
    if at.get("name") == at["species"]:
        del at["name"]
    if "unique" in at:
        at.pop("form", None)  # Calcy IV's "Form" is a number of its own.
    for position in (position for field, position in at.items() if field != "name"):
        if keys.count(keys[position]) > 1:
            detail = f"The header has more than one '{shorten(header[position])}' column. Keep one."
            raise EvocpError(ErrorCode.INVALID_FILE, detail)
    lowered = {heading.strip().lower() for heading in header}
    return Columns(at, any(heading.lower() in lowered for heading in _ONLY_CALCYS))


def _keys(header: Sequence[str]) -> list[str]:
    return [key(heading[:_LONGEST_HEADING]) for heading in header]


def _fields_named(keys: list[str]) -> dict[str, int]:
    """The position of each field, IVs aside."""
    at = {}
    for field, headings in _HEADINGS.items():
        if heading := next((heading for heading in headings if heading in keys), None):
            at[field] = keys.index(heading)
    return at
