"""evocp installed in a fresh environment, with no extras, and run far from the checkout."""

import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.commands import ROOT, environment, require_tool, serving


def output(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built by way of the source distribution, which must therefore be complete too."""
    folder = tmp_path_factory.mktemp("dist")
    output(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    [built] = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def git_url():
    """Gives the last commit, whatever has changed since."""
    require_tool("git")
    if not (ROOT / ".git").exists():
        pytest.skip("this copy is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.fixture(scope="module", params=["wheel", "git_url"])
def installed(request, tmp_path_factory):
    """The new environment's folder of commands."""
    folder = tmp_path_factory.mktemp("installed")
    source = request.getfixturevalue(request.param)
    output(sys.executable, "-m", "venv", folder / "venv")
    commands = folder / "venv/bin"
    output(
        commands / "pip",
        "install",
        "--no-compile",
        "--constraint",
        ROOT / "constraints.txt",
        source,
    )
    yield commands
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def served(installed, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("empty"), command=installed / "evocp") as running:
        yield running


def test_the_wheel_holds_every_file_of_the_package(wheel):
    source = ROOT / "service"
    files = [path for path in source.glob("evocp/**/*.*") if "__pycache__" not in path.parts]
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if name.startswith("evocp/")}
    assert packed == {path.relative_to(source).as_posix() for path in files}


def test_the_installed_package_is_not_the_checkout(installed, tmp_path):
    found = output(installed / "python", "-c", "import evocp; print(evocp.__file__)", cwd=tmp_path)
    assert Path(found).is_relative_to(installed.parent)


def test_the_formula_predicts(served):
    [evolution] = served.predict(species="Pidgey", cp=366, hp=81).json()["evolutions"]
    assert evolution["bounds"] == {"min": 656, "max": 695}


def test_a_starter_is_trained_into_the_empty_folder_and_predicts(served):
    reply = served.predict("svr", species="Pidgey", cp=366, hp=81).json()
    assert reply["model"] == "svr:1"
    assert 656 <= reply["evolutions"][0]["cp"] <= 695
    assert (served.log.parent / "models/svr/1/weights.npz").is_file()


def test_the_page_is_served_with_whatever_it_loads(served):
    response = served.client.get("/")
    assert response.headers["content-type"].startswith("text/html")
    assert "<title>" in response.text
    for path in re.findall(r'<(?:script|link)[^>]* (?:src|href)="([^":]+)"', response.text):
        assert served.client.get(path).status_code == 200, path


def test_a_report_without_the_plots_extra_says_what_to_install(installed, tmp_path):
    done = subprocess.run(
        [installed / "evocp", "report", "svr"],
        cwd=tmp_path,
        env=environment(),
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 1
    assert "[plots]" in done.stderr
    assert "Traceback" not in done.stderr
    assert list(tmp_path.iterdir()) == []
