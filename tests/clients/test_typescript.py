"""The types that openapi-typescript generates, compiled and run as docs/clients.md shows."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.clients.manual import example, run
from tests.support.commands import require_tool

TSC = ["npx", "tsc", "--strict", "--target", "es2022", "--module", "nodenext"]

_OTHER_ROUTES = """\
const refused = await client.POST("/v1/predict", { body: { species: "Pidgy", cp: 366 } });
const params = { path: { name: "Azumarill" }, query: { ivs: "1/15/14" } };
const ranked = await client.GET("/v1/species/{name}/ranks", { params });
const found = await client.POST("/v1/candidates", { body });
console.log(refused.error?.code, ranked.data?.ranks[0].rank, found.data?.count);
"""
_MISTAKES = """\
import createClient from "openapi-fetch";
import type { paths } from "./evocp.js";
const client = createClient<paths>();
const { data, error } = await client.POST("/v1/predict", { body: { species: "Eevee", cp: 500 } });
client.POST("/v1/jobs", { body: { algorithm: "linear", simulated_rows: 500 } });
const file = await client.POST("/v1/predict/csv", { body: "species,cp" });
file.data?.split("\\n");
client.POST("/v1/predict", { body: { cp: 500 } }); // refused
client.POST("/v1/predict", { body: { species: "Eevee", cp: "500" } }); // refused
client.POST("/v1/jobs", { body: { algorithm: "forest" } }); // refused
error?.code === "unknown_pokemon"; // refused
data?.evolutions[0].cp.toUpperCase(); // refused
data?.evolutions[0].bounds.min; // refused
"""


@pytest.fixture(scope="module")
def project(server, tmp_path_factory):
    require_tool("node")
    folder = tmp_path_factory.mktemp("typescript-client")
    shutil.copy(Path(__file__).with_name("package.json"), folder)
    install = [require_tool("npm"), "install", "--ignore-scripts", "--no-audit", "--no-fund"]
    subprocess.run(install, cwd=folder, check=True, timeout=600)
    run("sh", "-ec", example("TypeScript", "sh", server), cwd=folder)
    yield folder
    shutil.rmtree(folder)


def compile_and_run(project, code):
    (project / "example.ts").write_text(code, encoding="utf-8")
    run(*TSC, "example.ts", cwd=project)
    return run("node", "example.js", cwd=project)


def test_the_pages_client_calls_each_route(project, server):
    code = example("TypeScript", "ts", server) + _OTHER_ROUTES
    assert compile_and_run(project, code).split() == ["676", "unknown_species", "12", "53"]


def test_the_compiler_refuses_what_the_schema_rules_out(project):
    (project / "mistakes.ts").write_text(_MISTAKES)
    complaints = run(*TSC, "--noEmit", "mistakes.ts", cwd=project, status=2)
    refused = [n for n, line in enumerate(_MISTAKES.splitlines(), 1) if line.endswith("// refused")]
    assert list(map(int, re.findall(r"^mistakes\.ts\((\d+),", complaints, re.MULTILINE))) == refused
