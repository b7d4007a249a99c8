"""A user's text reaches the terminal as text."""

import json
import os
import subprocess

import pytest

from tests.support.commands import EVOCP, environment, evocp
from tests.support.reference import read_csv

# One sequence that clears the screen, in its two spellings, and a bell.
CLEAR = "\x1b[2J\x9b2J\x07"
SPELT_OUT = r"\u001b[2J\u009b2J\u0007"


def on_a_terminal(*arguments, cwd):
    pty = pytest.importorskip("pty")
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [EVOCP, *arguments], cwd=cwd, env=environment(), stdout=terminal, stderr=terminal
    ):
        os.close(terminal)
        shown = b""
        try:
            while chunk := os.read(screen, 2**16):
                shown += chunk
        except OSError:  # Linux's way to say that the other end has closed.
            pass
    os.close(screen)
    return shown.decode()


@pytest.fixture
def folder(tmp_path):
    files = {
        "box.csv": f"species,cp,note{CLEAR}\nPidgey,366,{CLEAR}\nZz{CLEAR},5,\n",
        "twice.csv": f"species,cp{CLEAR},cp{CLEAR},hp\x07,hp\x07,cp\n",
        "headless.csv": f"{CLEAR}\n",
        "log.csv": f"id,species,cp,cp_new,x{CLEAR}\n{CLEAR},Pidgey,366,676,\n",
        "bad-log.csv": f"species,cp,cp_new\nZz{CLEAR},366,676\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path


@pytest.mark.parametrize(
    "commands",
    [
        ["predict --file box.csv"],
        ["predict --file box.csv --json"],
        ["predict --file twice.csv"],
        ["predict --file headless.csv"],
        [f"predict --file missing{CLEAR}.csv"],
        [f"predict Zz{CLEAR} 366"],
        [f"species Zz{CLEAR}"],
        ["outcomes add bad-log.csv"],
        ["outcomes add log.csv", "outcomes export"],
    ],
    ids=ascii,
)
def test_control_characters_are_spelt_out(folder, commands):
    for command in commands:
        shown = on_a_terminal(*command.split(" "), cwd=folder)
        assert r"\u0007" in shown
        assert not set("\x1b\x9b\x07") & set(shown)


def test_a_pipe_gets_the_cells_as_they_were_and_json_means_the_same_on_a_terminal(folder):
    done = evocp("predict", "--file", "box.csv", cwd=folder)
    assert read_csv(done.stdout)[0][f"note{CLEAR}"] == CLEAR
    assert f"Not used: note{SPELT_OUT}." in done.stderr

    shown = on_a_terminal("predict", "--file", "box.csv", "--json", cwd=folder)
    reply, _ = json.JSONDecoder().raw_decode(shown)
    assert reply["results"][1]["pokemon"]["species"] == f"Zz{CLEAR}"
