import json

import pytest

from evocp.game.masterfile import import_masterfile
from tests.support.commands import evocp
from tests.support.reference import form_named, read_json


@pytest.fixture(scope="module")
def masterfile(data):
    return data / "game/masterfile-2026-08-21.json"


def test_the_built_in_tables_are_what_the_masterfile_gives(rules, masterfile):
    assert import_masterfile(masterfile.read_bytes(), rules.tables) == rules.tables


@pytest.mark.parametrize(
    ("source", "targets"),
    [
        ("Nidoran♀", {"Nidorina"}),
        ("Nidoran♂", {"Nidorino"}),
        ("Alolan Rattata", {"Alolan Raticate"}),
        ("Farfetch’d", set()),
        ("Galarian Farfetch’d", {"Sirfetch’d"}),
        ("Exeggcute", {"Exeggutor", "Alolan Exeggutor"}),
        ("Deerling", {"Sawsbuck"}),
        ("Shellos", {"Gastrodon"}),
        ("Litleo", {"Pyroar"}),
        ("Burmy (Trash)", {"Wormadam (Trash)", "Mothim"}),
        ("Gimmighoul", {"Gholdengo"}),
        ("Nincada", {"Ninjask"}),
        ("Charizard", {"Mega Charizard X", "Mega Charizard Y"}),
        ("Groudon", {"Primal Groudon"}),
        ("Lucario", {"Mega Lucario"}),
        *((name, set()) for name in ("Zygarde", "Girafarig", "Stantler", "Duraludon")),
        *((name, set()) for name in ("Galarian Slowbro", "Alolan Raichu", "Armored Mewtwo")),
    ],
)
def test_each_form_has_its_own_evolutions(rules, source, targets):
    assert source in rules.names.index
    assert {step.target for step in rules.tables.evolutions if step.source == source} == targets


def test_a_species_takes_its_default_forms_stats(rules):
    assert form_named(rules, "Dugtrio").defense == 136


def test_a_rebalance_is_a_data_change(masterfile, store, tmp_path):
    master = json.loads(masterfile.read_bytes())
    master["pokemon"]["17"]["attack"] *= 2
    (tmp_path / "new.json").write_text(json.dumps(master))
    imported = read_json(evocp("rules", "import", "new.json", "--json", cwd=tmp_path))
    assert (imported["version"], imported["changed"]) == (2, ["Pidgeotto"])

    for model, id in (("formula", "formula:2"), ("svr", "svr:1")):
        asked = ("predict", "Roucool", 352, "--hp", 77, "--level", 20, "--model", model, "--json")
        reply = read_json(evocp(*asked, cwd=tmp_path, rules="rules"))
        assert reply["model"] == id
        assert reply["evolutions"][0]["cp"] == pytest.approx(633 * 244 / 127, rel=0.02)


@pytest.mark.parametrize(
    "content", ["", "[]", '{"pokemon": {}, "forms": {}}', '{"pokemon": {"1": {}}}']
)
def test_what_is_no_masterfile_writes_nothing(tmp_path, content):
    (tmp_path / "bad.json").write_text(content)
    assert "masterfile" in evocp("rules", "import", "bad.json", cwd=tmp_path, status=1).stderr
    assert not (tmp_path / "rules").exists()
