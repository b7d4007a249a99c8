"""The other things that users wait for: commands, files, search, the library and training."""

import gc
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from statistics import median
from tempfile import TemporaryDirectory

import httpx

import evocp
from benchmarks import workload
from benchmarks.report import at_most, table
from benchmarks.servers import EVOCP, LEARNED, STORE, WORK, evocp_server

# A fresh interpreter starts the command, because a child inherits its parent's peak memory.
_PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def commands(rounds: int, seconds: int) -> None:
    imports = [sys.executable, "-c", "import numpy, fastapi"]
    asked = {
        "`evocp predict Pidgey 366`": ["Pidgey", "366"],
        "`evocp predict roucool 366 --model svr`": [
            "roucool",
            "366",
            "--model",
            "svr",
            "--store",
            STORE,
        ],
    }
    rows = []
    for name, arguments in asked.items():
        pairs = [(_run([EVOCP, "predict", *arguments]), _run(imports)) for _ in range(5 * rounds)]
        times = (f"{median(column):.2f} s" for column in zip(*pairs, strict=True))
        rows.append([name, *times, at_most(median(own / bare for own, bare in pairs), 1.5)])
    table(
        "One prediction as a whole process",
        ["Command", "Time", "`import numpy, fastapi`", "Ratio (target 1.5)"],
        rows,
    )


def files(rounds: int, seconds: int) -> None:
    rows, took = [], {}
    with (
        evocp_server() as server,
        httpx.Client(base_url=server.url, timeout=300, trust_env=False) as client,
    ):
        for count in (100, 10_000, 100_000):
            (file := WORK / "box.csv").write_bytes(content := workload.export(count))
            command = [EVOCP, "predict", "--file", file, "--out", WORK / "result.csv"]
            took[count] = median(_run(command) for _ in range(rounds))
            peak = int(
                subprocess.check_output(
                    [sys.executable, "-c", _PEAK, *command], stderr=subprocess.DEVNULL
                )
            )

            def post(content: bytes = content) -> None:
                assert (
                    client.post("/v1/predict/csv", content=content).headers["x-rows-failed"] == "0"
                )

            limit = 11 * took[10_000] if count > 10_000 else 2
            memory = at_most(peak * 1024 / 1e6, 500, "{:.0f} MB")
            rows.append(
                [f"{count:,}", at_most(took[count], limit, "{:.2f} s"), memory, _each(post, rounds)]
            )
    headings = [
        "Rows",
        "`predict --file` (targets 2 s, then 11 times that)",
        "Peak memory (target 500 MB)",
        "CSV route",
    ]
    table("A 50-column export", headings, rows)


def calls(rounds: int, seconds: int) -> None:
    rows = []
    for model in ("formula", *LEARNED):
        predictor, few, many = (
            evocp.load(model, store=STORE),
            iter(workload.pokemon(1000)),
            workload.pokemon(100_000),
        )
        one = _each(lambda: predictor.predict(**next(few)), 1000)  # noqa: B023
        rows.append([f"`{model}`", one, _each(lambda: predictor.predict_batch(many), rounds)])  # noqa: B023
    table("The library", ["Model", "`predict`", "`predict_batch`, 100,000 rows"], rows)

    paths = ["?q=pi&limit=8", "?q=ピカ", "?q=charizrad", "", "/Eevee"]
    with evocp_server() as server, httpx.Client(base_url=server.url, trust_env=False) as client:
        rows = [
            [
                f"`/v1/species{path}`",
                _each(lambda path=path: client.get(f"/v1/species{path}").raise_for_status(), 50),
            ]
            for path in paths
        ]
    table("Species, through httpx", ["Route", "Time"], rows)


def training(rounds: int, seconds: int) -> None:
    for count in (75, 100_000):
        (WORK / f"observed-{count}.csv").write_bytes(workload.observed(count))
    small, large = (
        ["--name", "own", "--data", WORK / f"observed-{count}.csv"] for count in (75, 100_000)
    )
    options = {
        "Simulated": [],
        "Simulated, tuned": ["--tune"],
        "75 rows": small,
        "75 rows, tuned": [*small, "--tune"],
        "100,000 rows": large,
    }
    with TemporaryDirectory() as store:
        rows = (
            [
                f"`{name}`",
                *(
                    f"{_run([EVOCP, 'train', name, '--store', store, *own]):.1f} s"
                    for own in options.values()
                ),
            ]
            for name in LEARNED
        )
        table("`evocp train`, as a whole process on two cores", ["Algorithm", *options], rows)


def _run(command: list) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


def _each(call: Callable[[], object], times: int) -> str:
    took = median(timeit.repeat(call, setup=gc.enable, repeat=times, number=1))
    return f"{took:.2f} s" if took >= 0.1 else f"{took * 1e3:.2g} ms"
