import json

import pytest

from evocp.game.masterfile.importing import import_masterfile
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
        ("Zygarde (Fifty Percent)", {"Zygarde (Complete)"}),
        ("Pikachu (Costume)", set()),
        ("Lucario", {"Mega Lucario"}),
        *((name, set()) for name in ("Girafarig", "Stantler", "Duraludon")),
        *((name, set()) for name in ("Galarian Slowbro", "Alolan Raichu", "Armored Mewtwo")),
    ],
)
def test_each_form_has_its_own_evolutions(rules, source, targets):
    assert source in rules.names.index
    assert {step.target for step in rules.tables.branches if step.source == source} == targets


def test_a_species_takes_its_default_forms_stats(rules):
    assert form_named(rules, "Dugtrio").defense == 136


def test_a_rebalance_is_a_data_change(masterfile, store, tmp_path):
    master = json.loads(masterfile.read_bytes())
    master["pokemon"]["17"]["attack"] *= 2
    (tmp_path / "new.json").write_text(json.dumps(master))
    imported = read_json(evocp("rules", "import", "new.json", "--json", cwd=tmp_path))
    assert imported["changed"] == ["Pidgeotto"]
    assert imported["changes"] == ["Pidgeotto: attack 117 to 234"]

    for model, id in (("formula", f"formula:{imported['version']}"), ("svr", "svr:1")):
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


def test_different_masterfiles_never_share_a_version_and_the_same_one_does(masterfile, tmp_path):
    def version(attack, out):
        master = json.loads(masterfile.read_bytes())
        master["pokemon"]["17"]["attack"] = attack
        (tmp_path / "new.json").write_text(json.dumps(master))
        done = evocp("rules", "import", "new.json", "--out", out, "--json", cwd=tmp_path)
        return read_json(done)["version"]

    assert 1 == version(117, "a") != version(120, "b") == version(120, "a") != version(121, "c")
