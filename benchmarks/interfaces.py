"""The other ways to predict: commands, files, the library, the artifact and binary tensors."""

from functools import partial
from statistics import median

import joblib

import evocp
from benchmarks import workload
from benchmarks.installs import BASELINE, BASELINE_COMMIT, CURRENT, WORK
from benchmarks.report import at_least, at_most, table
from benchmarks.servers import evocp_server
from benchmarks.timing import each, peak_mib, seconds_for


def commands(rounds: int, seconds: int) -> None:
    rows = []
    for arguments in ("Pidgey 366", "roucool 366 --model svr"):
        took, ratio = _beside_baseline(arguments.split(), 5 * rounds)
        rows.append([f"`evocp predict {arguments}`", f"{took:.2f} s", at_most(ratio, 1.2)])
    table("One prediction as a whole process", ["Command", "Time", f"× {BASELINE_COMMIT}"], rows)


def files(rounds: int, seconds: int) -> None:
    rows = []
    with evocp_server() as server:
        for count in (100, 10_000, 100_000):
            (file := WORK / "box.csv").write_bytes(content := workload.export(count))
            arguments = ["--file", file, "--out", WORK / "result.csv"]
            took, ratio = _beside_baseline(arguments, rounds)

            def post(content: bytes = content) -> None:
                reply = server.client.post("/v1/predict/csv", content=content)
                assert reply.headers["x-rows-failed"] == "0"

            longer = at_most(took - took / ratio, 0.7 if count == 10_000 else 0, "{:+.2f} s")
            speed = f"{at_least(1 / ratio, 1 if count == 100_000 else 0)}, {longer}"
            memory = f"{peak_mib([CURRENT.command, 'predict', *arguments]):.0f} MiB"
            rows.append([f"{count:,}", f"{took:.2f} s", speed, memory, each(post, rounds)])
    headings = ["Rows", "`predict --file`", f"Rate × {BASELINE_COMMIT}", "Peak memory", "CSV route"]
    table("A 50-column export", headings, rows)


def calls(rounds: int, seconds: int) -> None:
    formula, svr = (evocp.load(name, store=CURRENT.store) for name in ("formula", "svr"))
    artifact = joblib.load(CURRENT.store / "svr/1/model.joblib")
    sizes = [
        [{name: value for name, value in row.items() if name != "cp_new"} for row in rows]
        for rows in map(workload.outcomes, (1, 1_000, 10_000))
    ]
    with evocp_server() as server:

        def binary(rows: list[dict]):
            body, headers = workload.binary_tensors(rows)
            post = partial(server.client.post, "/v2/models/svr/infer", headers=headers)
            return lambda: post(content=body).raise_for_status()

        ways = {
            "`predict_batch`, `formula`": partial(partial, formula.predict_batch),
            "`predict_batch`, `svr`": partial(partial, svr.predict_batch),
            "`model.joblib`, `svr`": partial(partial, artifact.predict),
            "Binary tensors through httpx, `svr`": binary,
        }
        rows = [
            [name, *(each(call_for(rows), 5 * rounds) for rows in sizes)]
            for name, call_for in ways.items()
        ]
    table("Calls from Python", ["", "One row", "1,000 rows", "10,000 rows"], rows)


def _beside_baseline(arguments: list, rounds: int) -> tuple[float, float]:
    """The time that `evocp predict` takes, and its ratio to the baseline's."""
    pairs = [
        [
            seconds_for([build.command, "predict", *arguments, "--store", build.store])
            for build in (CURRENT, BASELINE)
        ]
        for _ in range(rounds)
    ]
    return median(own for own, _ in pairs), median(own / old for own, old in pairs)
