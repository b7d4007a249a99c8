"""Tables that an earlier release wrote keep their version, and gain what they lacked.

The versions here are those that release 0.2.0 gives. The files in released/ hold each release's
whole tables (0.2.0's with Gallade's attack changed), and are never regenerated.
"""

import lzma
import pickle
import shutil
import tarfile

import pytest

import evocp
from evocp.game.rules import load_rules
from evocp.game.tables import write_tables
from tests.support.commands import ROOT
from tests.support.reference import form_named, named_ivs

RELEASED = ROOT / "tests/store/released"


def assert_has_the_new_facts(formula):
    asked = {"level": 15, "ivs": named_ivs((12, 15, 15)), "leagues": True}
    (trevenant,) = formula.predict("Phantump", lucky=True, **asked)["evolutions"]
    assert trevenant["leagues"]["great"]["candy"] == 22
    asked = {"level": 25, "ivs": named_ivs((0, 0, 0)), "leagues": True}
    assert formula.predict("Ho-Oh (S)", purify=True, **asked)["leagues"]["ultra"]["candy"] == 5


@pytest.mark.parametrize(("name", "version"), [("format-1", 606968858), ("format-2", 366228280)])
def test_a_released_stores_folder_keeps_its_version(name, version):
    assert load_rules(RELEASED / name / "rules").version == version


@pytest.mark.parametrize(("release", "version"), [("0.1.0", 1), ("0.2.0", 957311612)])
def test_a_folder_keeps_its_version_even_once_it_is_written_again(release, version, tmp_path):
    with tarfile.open(ROOT / "tests/game/released/rules.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    write_tables(load_rules(tmp_path / release).tables, tmp_path)
    for folder in (tmp_path / release, tmp_path):
        assert_has_the_new_facts(evocp.load(f"formula:{version}", rules=folder))

    forms = (tmp_path / "forms.csv").read_text(encoding="utf-8")
    (tmp_path / "forms.csv").write_text(forms.replace("Pidgey,16,85", "Pidgey,16,9"), "utf-8")
    assert load_rules(tmp_path).version != version


def test_a_pickled_model_keeps_its_answers_and_its_version():
    content = (ROOT / "tests/game/released/loaded-models-0.2.0.pickle.xz").read_bytes()
    models = pickle.loads(lzma.decompress(content))
    for again in (models, pickle.loads(pickle.dumps(models))):
        replies = [model.predict("Pidgey", 366, hp=81) for model in again.values()]
        assert [(one["model"], one["evolutions"][0]["cp"]) for one in replies] == [
            ("formula:957311612", 676),
            ("linear:1", 669),
        ]
        assert_has_the_new_facts(again["formula"])


def test_a_folder_of_format_1_opens_with_its_own_stats_and_gains_what_it_lacked(rules, tmp_path):
    folder = shutil.copytree(RELEASED / "format-1/rules", tmp_path / "rules")
    before = load_rules(folder)
    forms = (folder / "forms.csv").read_text(encoding="utf-8")
    (folder / "forms.csv").write_text(forms.replace("Gallade,475,237", "Gallade,475,250"), "utf-8")
    after = load_rules(folder)
    assert len({rules.version, before.version, after.version}) == 3
    assert form_named(after, "Gallade").attack == 250
    assert set(after.tables.branches) < set(rules.tables.branches)
    assert form_named(after, "Eevee (Costume)").is_costume
