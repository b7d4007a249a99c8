"""What holds for the command as a whole."""

import subprocess
import tomllib

import pytest

from tests.support.commands import EVOCP, ROOT, environment, evocp


def test_the_version_is_the_projects():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert evocp("--version").stdout == f"evocp {project['version']}\n"


@pytest.mark.parametrize(
    ("encoding", "arguments", "shown"),
    [
        ("cp1252", "predict Nidoran-f 300", rb"Nidoran\u2640"),
        ("cp1252", "species Nidoran-m", rb"Nidoran\u2642"),
        ("cp1252", "predict Flabebe 300", "Flabébé".encode("cp1252")),
        ("cp1252", "predict Nidoran-f 300 --json", "Nidoran♀".encode()),
        ("ascii", "predict --help", rb"Pok\xe9mon"),
    ],
)
def test_output_survives_an_encoding_that_lacks_a_character(starters, encoding, arguments, shown):
    variables = environment(store=starters) | {"PYTHONIOENCODING": encoding}
    assert shown in subprocess.check_output([EVOCP, *arguments.split()], env=variables)


def test_an_option_that_is_given_twice_is_refused():
    done = evocp("predict", "Machop", "600", "--hp", "103", "--hp=99", status=2)
    assert "--hp is given more than once" in done.stderr
