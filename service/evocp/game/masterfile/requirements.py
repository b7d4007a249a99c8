"""What a masterfile's evolutions take, in a player's words, with what the file leaves out."""

from evocp.game.forms import GENDER_NAMES
from evocp.game.masterfile.entries import EvolutionEntry, FormChangeEntry

# Its makers add these, which the game's own data lacks and which at most an event opens.
EVENT_TARGETS = {
    *(f"Alolan {name}" for name in ("Raichu", "Exeggutor", "Marowak")),
    *(f"Galarian {name}" for name in ("Weezing", "Mr. Mime")),
    *(f"Hisuian {name}" for name in ("Typhlosion", "Samurott", "Decidueye", "Lilligant")),
    *(f"Hisuian {name}" for name in ("Braviary", "Avalugg", "Sliggoo")),
    *("Kleavor", "Basculegion (Male)", "Basculegion (Female)"),
}
_ITEMS: dict[int | str, str] = {
    650: "Zygarde Cells",
    1101: "a Sun Stone",
    1102: "a King's Rock",
    1103: "a Metal Coat",
    1104: "a Dragon Scale",
    1105: "an Upgrade",
    1106: "a Sinnoh Stone",
    1107: "a Unova Stone",
    1150: "Gimmighoul Coins",
    1151: "Sweet Apples",
    1152: "Tart Apples",
    1153: "Crowned Sword Energy",
    1154: "Crowned Shield Energy",
    1155: "Syrupy Apples",
}
# By the target's dex number.
_BY_HIGHEST_IV = {106: "attack", 107: "defense", 237: "stamina"}
_UNSTATED = {
    **dict.fromkeys((462, 476, 738), "a Magnetic Lure"),
    470: "a Mossy Lure",
    471: "a Glacial Lure",
    687: "the phone upside down",
    706: "rain or a Rainy Lure",
    901: "a full moon",
}
_PAID_IN_COINS = 1000  # Gholdengo. Other evolutions without a price are not in the game.


def is_in_game(entry: EvolutionEntry) -> bool:
    return entry.candy_cost is not None or entry.evo_id == _PAID_IN_COINS


def condition_of(entry: EvolutionEntry) -> str:
    return _BY_HIGHEST_IV.get(entry.evo_id) or GENDER_NAMES.get(entry.gender_requirement, "")


def needs_of(entry: EvolutionEntry) -> tuple[str, ...]:
    needs = []
    if entry.item_requirement:
        needs.append(_ITEMS.get(entry.item_requirement, "an item"))
    if entry.quest_requirement or entry.must_be_buddy:
        needs.append("a buddy task")
    if entry.only_daytime:
        needs.append("daytime")
    if entry.only_nighttime:
        needs.append("night-time")
    if entry.evo_id in _UNSTATED:
        needs.append(_UNSTATED[entry.evo_id])
    return tuple(needs)


def needs_of_change(entry: FormChangeEntry, names: dict[int, list[str]]) -> tuple[str, ...]:
    if (other := entry.component_pokemon_settings) and other.form_change_type == "FUSE":
        return f"a fusion with {names[other.pokedex_id][0]}", "Fusion Energy"
    item = [_ITEMS.get(entry.item_requirement, "an item")] if entry.item_requirement else []
    return "a form change", *item
