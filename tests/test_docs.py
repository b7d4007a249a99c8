"""The manual's examples, run as a reader would run them. tests/clients runs those of clients.md."""

import json
import os
import re
import subprocess
import sys

import pytest

from evocp import ErrorCode
from evocp.settings import Settings
from evocp.training.parameters import PARAMETERS
from tests.support.commands import ADMIN, BIN, ROOT, TOKEN, environment, evocp, wait_for
from tests.support.rebalances import masterfile_with_machoke
from tests.support.simulated import evolutions, showing

RUNNABLE = [
    "README.md",
    *(
        f"docs/{page}.md"
        for page in (
            "api",
            "commands",
            "files",
            "models",
            "operating",
            "outcomes",
            "store",
            "training",
        )
    ),
]
BLOCK = re.compile(
    r"^```(sh|python)\n(.*?)^```\n(?:\n```json\n(.*?)^```)?", re.DOTALL | re.MULTILINE
)


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


@pytest.mark.parametrize("page", RUNNABLE)
def test_the_examples_work_and_print_what_is_shown(admin_server, tmp_path, page):
    run_examples(page, admin_server, tmp_path)


def run_examples(page, admin_server, tmp_path):
    variables = environment(admin_token=TOKEN, port=admin_server.client.base_url.port)
    variables |= {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "NO_PROXY": "127.0.0.1"}
    examples = [block for block in BLOCK.findall(read(page)) if not block[1].startswith("make ")]
    assert examples
    for language, code, shown in examples:
        runner = (
            [sys.executable, "-c"] if language == "python" else ["bash", "-eo", "pipefail", "-c"]
        )
        code = code.replace("http://127.0.0.1:8000", admin_server.url)
        done = subprocess.run([*runner, code], cwd=tmp_path, env=variables, capture_output=True)
        assert done.returncode == 0, (code, done.stderr)
        if shown:
            assert json.loads(done.stdout) == json.loads(shown)


def test_every_link_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", read(page)):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", read(target), re.MULTILINE)
                assert anchor in [
                    re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings
                ]


def test_every_setting_error_code_and_parameter_is_documented():
    listed = re.findall(r"^\| `EVOCP_(\w+)`", read("docs/operating.md"), re.MULTILINE)
    assert sorted(listed) == sorted(map(str.upper, Settings.model_fields))
    assert [code for code in ErrorCode if f"`{code}`" not in read("docs/api.md")] == []
    names = [name for kind in PARAMETERS.values() for name in kind.model_fields]
    assert [name for name in names if f"`{name}`" not in read("docs/training.md")] == []


def test_the_day_of_a_rebalance(admin_server, rules, data, tmp_path):
    changes = {"Machoke": {"attack": 1.08}}
    rows = evolutions(rules, 1000) + evolutions(rules, 2000, seed=1, changes=changes)
    outcomes = {"outcomes": showing(rows, "hp", "stardust", "cp_new")}
    admin_server.client.post("/v1/outcomes", json=outcomes, headers=ADMIN).raise_for_status()
    wait_for(lambda: admin_server.client.get("/v1/models/formula").json()["live"] != 1)
    (tmp_path / "master-latest-raw.json").write_text(masterfile_with_machoke(data))
    run_examples("docs/rebalance.md", admin_server, tmp_path)
    assert "Machoke: attack 177 to 191" in evocp("models", "show", "formula", cwd=tmp_path).stdout
