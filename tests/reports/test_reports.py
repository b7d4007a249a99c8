import base64
import io
import re

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread

from evocp.reports.layout import BLUE, GREEN, ORANGE, PURPLE
from tests.support.commands import evocp
from tests.support.reference import read_json
from tests.support.simulated import as_csv, evolutions, showing


def assert_self_contained(page, plots):
    assert page.count('src="data:image/png;base64,') == plots
    assert not re.search(r'<script|<link|https?://|src="(?!data:)', page)


@pytest.mark.parametrize(
    ("model", "own"),
    [
        ("linear", "Coefficients"),
        ("tree", "Top splits"),
        ("svr", "duality gap"),
        ("gam", "Splines"),
    ],
)
def test_a_report_explains_a_starter_and_a_users_model(store, rules, tmp_path, model, own):
    rows = showing(evolutions(rules, 75), "hp", "cp_new")
    (file := tmp_path / "log.csv").write_text(
        as_csv([one | {"weight": one["cp"] % 7 + 1} for one in rows])
    )
    options = ["--set", "per_species=true"] * (model == "linear")
    evocp(
        "train",
        model,
        "--data",
        file,
        "--name",
        "own",
        "--features",
        "weight",
        "--force",
        *options,
        cwd=tmp_path,
    )
    for name, origin in ((model, "60,000 simulated"), ("own", "75 observed")):
        evocp("report", name, cwd=tmp_path)
        page = (tmp_path / f"{name}-1.html").read_text(encoding="utf-8")
        assert_self_contained(page, plots=2)
        assert own in page
        assert origin in page
        assert "The log of the likely level" in page
        assert ("a sample of 4,000 rows" in page) is (name == "svr")


def test_formula_has_no_report(tmp_path):
    assert "is not trained" in evocp("report", "formula", cwd=tmp_path, status=1).stderr


def test_the_study_reproduces_the_errors_on_the_other_65_rows(data, tmp_path):
    tables = read_json(
        evocp("study", "--data", data / "evolutions/openintro-2016.csv", "--json", cwd=tmp_path)
    )
    *degrees, per_species = tables["families"]
    assert [row["test MAE"] for row in degrees] == pytest.approx(
        [93.0, 52.6, 51.4, 62.1, 213.8], abs=0.05
    )
    assert {row["test rows"] for row in degrees} == {65}
    assert per_species["train sqrt(SSE)/n"] == pytest.approx(0.34, abs=0.005)
    assert [row["steps"] for row in tables["descents"]][:3] == [100_000, "diverges", 100_000]

    unpenalised, *penalised = tables["penalties"]
    assert unpenalised["train MAE"] < 0.01
    assert min(row["test MAE"] for row in penalised) < unpenalised["test MAE"] / 2
    assert_self_contained((tmp_path / "study.html").read_text(encoding="utf-8"), plots=6)


def test_the_study_needs_no_arguments(tmp_path):
    done = evocp("study", cwd=tmp_path)
    assert "leave-one-out" in done.stdout
    assert re.search(r"degree 1 .* 31\.9 +31\.9", done.stdout)
    assert "need --data" in done.stderr
    assert "0.34 is the least-squares optimum" in done.stdout
    page = (tmp_path / "study.html").read_text(encoding="utf-8")
    assert_self_contained(page, plots=6)
    assert page.count("<h2") == 6

    image = imread(io.BytesIO(base64.b64decode(re.search(r'base64,([^"]+)', page)[1])))
    paths = image[:, : image.shape[1] // 2, :3]
    for colour in (BLUE, ORANGE, GREEN, PURPLE):
        assert (np.abs(paths - to_rgb(colour)).max(axis=-1) < 0.02).sum() > 400


def test_the_studys_text_agrees_with_its_tables(tmp_path):
    tables = read_json(evocp("study", "--json", cwd=tmp_path))
    *_, standardised, whitened = (row["steps"] for row in tables["descents"])
    assert standardised == 1 < whitened
    assert "here it takes more steps" in (tmp_path / "study.html").read_text(encoding="utf-8")
    unpenalised, *penalised = tables["penalties"]
    assert min(row["test MAE"] for row in penalised) < unpenalised["test MAE"] / 2
    assert penalised[-1]["train MAE"] > 5 * unpenalised["train MAE"]


def test_the_study_takes_a_file_without_the_ten_or_their_species(tmp_path):
    (tmp_path / "own.csv").write_text("species,cp,cp_new\nRattata,100,260\nRattata,200,530\n")
    tables = read_json(evocp("study", "--data", "own.csv", "--json", cwd=tmp_path))
    assert [row["test rows"] for row in tables["families"]] == [2, 2, 2, 2, 2, 0]
