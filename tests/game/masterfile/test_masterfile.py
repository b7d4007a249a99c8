import json

import pytest

from evocp.game.masterfile.importing import import_masterfile
from tests.support.commands import evocp
from tests.support.reference import form_named, read_json


@pytest.fixture(scope="module")
def masterfile(data):
    return data / "game/masterfile-2026-08-21.json"


def test_the_built_in_tables_are_what_the_masterfile_gives(rules, masterfile):
    assert import_masterfile(masterfile.read_bytes(), rules.tables) == (rules.tables, [])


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
    imported = read_json(
        evocp("rules", "import", "new.json", "--out=rules", "--json", cwd=tmp_path)
    )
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


def renumber(entries, old, new):
    entries[new] = entries.pop(old)


@pytest.mark.parametrize(
    ("spoil", "said", "changes"),
    [
        (
            lambda master: master["pokemon"].update(undefined={"pokemonName": "Nobody"}),
            "pokemon.undefined (Nobody): its id is 'undefined'.",
            [],
        ),
        (
            lambda master: master["pokemon"]["16"]["forms"].append("PIDGEY_HAT"),
            "(Pidgey): its id is 'PIDGEY_HAT'.",
            [],
        ),
        (
            lambda master: master["pokemon"]["708"]["evolutions"].insert(0, {"evoId": "NEW"}),
            "pokemon.708.evolutions.0 (Phantump): evoId is 'NEW'.",
            [],
        ),
        (
            lambda master: renumber(master["pokemon"], "709", "TREVENANT"),
            "An evolution of Phantump: its target is unknown.",
            ["Trevenant: removed", "Phantump to Trevenant: removed"],
        ),
        (
            lambda master: renumber(master["forms"], "72", "undefined"),
            "Golem's form 72: it has no entry.",
            ["Alolan Golem: removed", "Alolan Graveler to Alolan Golem: removed"],
        ),
    ],
)
def test_an_entry_without_a_proper_id_is_left_out_and_listed(
    masterfile, tmp_path, spoil, said, changes
):
    spoil(master := json.loads(masterfile.read_bytes()))
    (tmp_path / "new.json").write_text(json.dumps(master))
    done = evocp("rules", "import", "new.json", "--out=rules", "--json", cwd=tmp_path)
    assert any(line.endswith(said) for line in read_json(done)["left_out"])
    assert said in done.stderr
    assert read_json(done)["changes"] == changes


def test_different_masterfiles_never_share_a_version_and_the_same_one_does(masterfile, tmp_path):
    def version(attack, out):
        master = json.loads(masterfile.read_bytes())
        master["pokemon"]["17"]["attack"] = attack
        (tmp_path / "new.json").write_text(json.dumps(master))
        done = evocp("rules", "import", "new.json", "--out", out, "--json", cwd=tmp_path)
        return read_json(done)["version"]

    assert 1 == version(117, "a") != version(120, "b") == version(120, "a") != version(121, "c")
