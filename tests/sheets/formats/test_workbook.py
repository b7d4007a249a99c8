"""A workbook gives what its CSV gives."""

from datetime import date, datetime

import pytest

from tests.support import simulated
from tests.support.commands import evocp, serving
from tests.support.http import assert_problem
from tests.support.interfaces import through_a_file
from tests.support.reference import read_csv, read_json
from tests.support.workbooks import ods, xlsx

CSV = """species,cp,level,ivs,lucky,"my
note"
Évoli,770,27,13/2/15,false,2027-01-02
Salamèche,885,33.5,,,
Machop,618,,,true,
Rhyhorn,1467,,,,
"""
BOX = [
    ["species", "cp", "level", "ivs", "lucky", "my\nnote"],
    ["Évoli", 770, 27.0, "13/2/15", False, date(2027, 1, 2)],
    ["Salamèche", "885", 33.500000000000007, None, None, None],
    ["Machop", 618.0, None, None, True, None],
    ["Rhyhorn", "1,467", None, None, None, None],
]
NOTES = [["To do"], ["Walk the buddy", 5]]
BASE_STATS = [["species", "attack"], ["Eevee", 104]]
formats = pytest.mark.parametrize("save", [xlsx, ods])


def post(server, content):
    return server.client.post("/v1/predict/csv", content=content)


@formats
@pytest.mark.parametrize(
    "rows",
    [
        BOX,
        [["My box"], [], *BOX[:2], [], *BOX[2:], []],
        [[], [], *([None, None, *row] for row in BOX)],
    ],
    ids=["plain", "title and empty rows", "away from the corner"],
)
def test_a_workbook_gives_the_result_of_its_csv(server, save, rows):
    expected = through_a_file(server, CSV)
    assert expected["summary"]["errors"] == 0
    assert through_a_file(server, save({"Box": rows})) == expected


@formats
def test_the_command_line_takes_one_too(server, save, tmp_path):
    (tmp_path / "box").write_bytes(content := save({"Box": BOX}))
    lines = read_csv(post(server, content).text)
    assert (lines[0]["cp"], lines[0]["my\nnote"]) == ("770", "2027-01-02")
    for where in ((), ("--url", server.url)):
        assert read_csv(evocp("predict", "--file", tmp_path / "box", *where).stdout) == lines
    done = evocp("predict", "--file", "box", "--out", "result.xlsx", cwd=tmp_path, status=2)
    assert "The result is a CSV" in done.stderr


@formats
def test_the_one_sheet_that_lists_pokemon_is_used_and_the_others_are_named(server, save):
    reply = through_a_file(
        server, save({"Notes": NOTES, "Stats": BASE_STATS, "Box": BOX, "C": [[]]})
    )
    assert reply["results"] == through_a_file(server, CSV)["results"]
    assert reply["summary"]["notes"][0] == "The sheet 'Box' was used, and not 'Notes' and 'Stats'."


@formats
@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"Mine": BOX, "Notes": NOTES, "Hers": BOX}, "'Mine' and 'Hers' each list Pokémon"),
        ({"Notes": NOTES, "Stats": BASE_STATS}, "no cp column"),
        ({"Notes": NOTES}, "It begins 'To do"),
        ({"Empty": [[]]}, "The file is empty"),
    ],
)
def test_without_one_such_sheet_the_candidates_are_named(server, save, sheets, message):
    assert_problem(post(server, save(sheets)), 422, "invalid_file", message)


def test_a_hidden_sheet_is_no_candidate(server):
    content = xlsx({"Old": BOX[:2], "New": BOX}, hidden=["Old"])
    assert through_a_file(server, content)["summary"]["rows"] == 4


@pytest.mark.parametrize(
    ("cell", "message"),
    [(date(2013, 2, 14), "Format the column as text"), ("#REF!", "'#REF!' is not three IVs")],
)
def test_a_cell_that_the_spreadsheet_spoilt_fails_its_row(server, cell, message):
    rows = [["species", "cp", "ivs"], ["Dratini", 563, cell], ["Dratini", 563, "2/14/13"]]
    spoilt, whole = through_a_file(server, xlsx({"Box": rows}))["results"]
    assert message in spoilt["error"]["detail"]
    assert whole["evolutions"][1]["cp"] == 2256


@pytest.mark.parametrize(
    ("content", "status", "message"),
    [
        (lambda: xlsx({"Box": BOX}, cells={"XFD1048576": "x"}), 413, "far from the rest"),
        (lambda: xlsx({"Box": BOX}, cells={"Z1048576": "x"}), 413, "far from the rest"),
        (lambda: xlsx({"Box": BOX}, cells={"XFD2": "x"}), 413, "1,000 columns"),
        (lambda: ods({"Box": [["species", "cp"], ["Eevee", 9]]}, 300_000), 413, "250,000 rows"),
        (lambda: ods({"Box": [["species", "cp"], ["x" * 30_000, 9]]}, 10**6), 413, "memory"),
        (lambda: xlsx({"Box": BOX})[:-200], 422, "damaged"),
        (lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\n", 422, ".xls, or has a password"),
    ],
    ids=[
        "last cell",
        "last row",
        "far column",
        "many rows",
        "repeated text",
        "cut short",
        "old Excel",
    ],
)
def test_a_workbook_that_cannot_be_read_is_refused_and_the_server_goes_on(
    server, content, status, message
):
    code = "too_large" if status == 413 else "invalid_file"
    assert_problem(post(server, content()), status, code, message)
    assert post(server, CSV).status_code == 200


def test_the_limit_on_an_upload_holds_on_what_it_unpacks_to(starters, tmp_path):
    many_cells = xlsx({"Box": [BOX[0], *[BOX[1]] * 2000]})
    one_text_many_times = xlsx({"Box": [BOX[0], *[["Eevee", 500, *[None] * 3, "x" * 9000]] * 30]})
    with serving(tmp_path, store=starters, max_upload_bytes=200_000) as server:
        assert post(server, xlsx({"Box": BOX})).status_code == 200
        for content in (many_cells, one_text_many_times):
            assert len(content) < 200_000
            assert_problem(post(server, content), 413, "too_large", "200,000 bytes once unpacked")


@formats
def test_outcomes_keep_their_times_and_ids(save, tmp_path):
    header = ["id", "time", "species", "cp", "cp_new"]
    rows = [[20260102001, datetime(2026, 1, 2, 18, 30), "Pidgey", 366, 676]]
    rows.append(["b", date(2026, 1, 3), "Pidgey", 352, 633])
    (tmp_path / "log").write_bytes(save({"Log": [header, *rows]}))
    evocp("outcomes", "add", "log", cwd=tmp_path)
    exported = read_csv(evocp("outcomes", "export", cwd=tmp_path).stdout)
    assert [(one["id"], one["time"], one["cp_new"]) for one in exported] == [
        ("20260102001", "2026-01-02T18:30:00Z", "676"),
        ("b", "2026-01-03T00:00:00Z", "633"),
    ]


def test_a_workbook_trains_the_model_that_its_csv_trains(rules, tmp_path):
    content = simulated.as_csv(simulated.evolutions(rules, 120))
    (tmp_path / "log.csv").write_text(content)
    rows = [line.split(",") for line in content.splitlines()]
    typed = [[int(cell) if cell.isdecimal() else cell for cell in row] for row in rows]
    (tmp_path / "log.xlsx").write_bytes(xlsx({"Notes": NOTES, "Log": typed}))

    def train(file):
        return evocp("train", "linear", "--name", "own", "--data", file, "--json", cwd=tmp_path)

    from_csv, from_workbook = train("log.csv"), train("log.xlsx")
    assert (
        read_json(from_workbook)["manifest"]["scores"] == read_json(from_csv)["manifest"]["scores"]
    )
    assert "The sheet 'Log' was used" in from_workbook.stderr
