"""The loops give the same answers compiled or not, and their cache suits any install."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from tests.support import reference
from tests.support.commands import ROOT, environment
from tests.support.http import MODELS

ANSWER = """
import json, sys, evocp
from evocp import compiling
compiling._ROWS_WITHOUT_NUMBA = float(sys.argv[2])
pokemon = json.load(sys.stdin)
models = [evocp.load(name, store=sys.argv[1]) for name in sys.argv[3:]]
replies = [one.predict_batch(pokemon, stages="all", leagues="formula" in one.id) for one in models]
print(json.dumps(["numba" in sys.modules, replies]))
"""
LARGE_BATCH = """
import logging, evocp
logging.basicConfig(level="INFO")
batch = [{"species": "Pidgey", "cp": 366, "hp": 81}] * 1000
print(evocp.__file__, evocp.load().predict_batch(batch)["results"][-1]["evolutions"][0]["cp"])
"""


def python(script, *arguments, env=None, launcher=(), **options):
    command = [*launcher, sys.executable, "-c", script, *map(str, arguments)]
    env = environment() | (env or {})
    done = subprocess.run(command, env=env, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done


def varied(rules, count):
    """Real Pokémon with any of their fields, and some with a value at or past a limit."""
    random = np.random.default_rng(0)
    extremes = [-(10**9), -1, 0, 0.5, 1, 10, 15, 16, 50, 51, 53, 54, 15000, 10**9]
    for _ in range(count):
        form = rules.forms[random.integers(len(rules.forms))]
        level, ivs = float(random.choice(reference.LEVELS)), random.integers(16, size=3).tolist()
        fields = {
            "hp": reference.hp(form, level, ivs),
            "stardust": reference.stardust(level),
            "level": level,
            "ivs": reference.named_ivs(ivs),
            "iv_floor": min(ivs),
            "power_up_to": 50,
        } | dict.fromkeys(["lucky", "shadow", "purified", "purify", "best_buddy", "traded"], True)
        one = {name: value for name, value in fields.items() if random.random() < 0.2}
        one |= {"species": form.name, "cp": reference.cp(form, level, ivs)}
        if random.random() < 0.3:
            name = random.choice(["cp", "hp", "stardust", "level", "iv_floor", "power_up_to"])
            value = random.choice(extremes)
            one[str(name)] = float(value) if name in ("level", "power_up_to") else int(value)
        yield one


def test_answers_are_the_same_uncompiled_compiled_and_with_indices_checked(starters, rules):
    def answers(count, rows_without_numba, **env):
        pokemon = json.dumps(list(varied(rules, count)))
        done = python(ANSWER, starters, rows_without_numba, *MODELS, input=pokemon, env=env)
        return json.loads(done.stdout)

    (plain_used_numba, plain), (used_numba, compiled) = answers(300, "inf"), answers(5000, 0)
    assert (plain_used_numba, used_numba) == (False, True)
    assert [one["results"] for one in plain] == [one["results"][:300] for one in compiled]
    assert all(sum("error" not in row for row in one["results"]) > 1000 for one in compiled)
    assert answers(5000, 0, NUMBA_BOUNDSCHECK="1") == [True, compiled]


@pytest.mark.parametrize("model", MODELS)
def test_one_pokemon_on_the_command_line_does_not_load_numba(starters, model):
    script = "import atexit, sys; atexit.register(lambda: print('numba' in sys.modules))\n"
    script += "from evocp.cli.main import main; main()"
    done = python(script, "predict", "Eevee", 500, "--model", model, "--store", starters)
    assert "Vaporeon" in done.stdout
    assert done.stdout.endswith("False\n")


@pytest.mark.parametrize("words", ["ranks Eevee --limit 4096", "candidates Eevee 300"])
def test_ranks_and_candidates_on_the_command_line_do_not_load_numba(words):
    script = "import atexit, sys; atexit.register(lambda: print('numba' in sys.modules))\n"
    done = python(script + "from evocp.cli.main import main; main()", *words.split())
    assert done.stdout.startswith("Eevee")
    assert done.stdout.endswith("False\n")


def test_an_install_that_cannot_be_written_compiles_at_most_once(tmp_path):
    # Root writes anywhere, until it gives up the capability to.
    launcher = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    python(LARGE_BATCH)
    install = shutil.copytree(ROOT / "service/evocp", tmp_path / "install/evocp")

    def compiles(cache_home):
        folders = [install, *(path for path in install.rglob("*") if path.is_dir())]
        for folder in folders:
            folder.chmod(0o555)
        env = {"PYTHONPATH": str(install.parent), "XDG_CACHE_HOME": str(cache_home)}
        done = python(LARGE_BATCH, env=env, launcher=launcher)
        for folder in folders:
            folder.chmod(0o755)
        assert done.stdout == f"{install / '__init__.py'} 676\n"
        return "Compiling" in done.stderr

    assert not compiles(install / "nowhere")
    # A constant in another file than the loop's own must not leave the old loop in use.
    with (install / "game/levels.py").open("a") as file:
        file.write("\n# Changed.\n")
    assert compiles(install / "nowhere")
    assert [compiles(tmp_path / "home"), compiles(tmp_path / "home")] == [True, False]
