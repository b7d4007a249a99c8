"""Ranks, purifying, outcomes, the monitor and training, each on small and large inputs."""

import time
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import orjson

import evocp
from benchmarks import workload
from benchmarks.installs import CURRENT, LEARNED, WORK, Build
from benchmarks.load import Load
from benchmarks.report import at_least, at_most, table
from benchmarks.servers import ADMIN, evocp_server
from benchmarks.timing import each, peak_mib, seconds_for


def options(rounds: int, seconds: int) -> None:
    predict = evocp.load("formula", store=CURRENT.store).predict_batch

    def plainly(count: int, **fields):
        return partial(predict, [row | fields for row in workload.pokemon(count)])

    asked = {
        "Nothing more": plainly,
        "`purify`": partial(plainly, purify=True),
        "`power_up_to`": partial(plainly, power_up_to=50),
        "`leagues`": lambda count: partial(predict, workload.appraised(count), leagues=True),
    }
    rows = (
        [name, *(each(call_for(count), rounds) for count in (1, 10_000))]
        for name, call_for in asked.items()
    )
    table("`formula`'s options, in the library", ["", "One row", "10,000 rows"], rows)

    (file := WORK / "box.csv").write_bytes(workload.export(10_000, appraised_share=1))
    command = [CURRENT.command, "predict", "--file", file, "--leagues", "--out", WORK / "out.csv"]
    took = median(seconds_for(command) for _ in range(rounds))
    with evocp_server() as server:
        ivs = {"level": 20, "ivs": {"attack": 1, "defense": 14, "stamina": 15}}
        forms = [{"species": form.name} | ivs for form in workload.RULES.forms]
        before = server.rss_mib()
        for form in forms:
            server.client.post("/v1/predict?leagues=true", json=form).raise_for_status()
        grown = server.rss_mib() - before
    rows = [
        ["A 10,000-row export with `--leagues`", at_most(took, 1.5, "{:.2f} s")],
        ["Its peak memory", f"{peak_mib(command):.0f} MiB"],
        ["The server's growth, once every form has been ranked", f"{grown:.0f} MiB"],
    ]
    table("League ranks", ["", ""], rows)


def outcomes(rounds: int, seconds: int) -> None:
    bodies = [orjson.dumps({"outcomes": workload.outcomes(1_000)}) for _ in range(1_000)]
    with (
        TemporaryDirectory(dir=WORK) as store,
        evocp_server(Build(CURRENT.command, Path(store))) as server,
    ):

        def report(body: bytes) -> None:
            server.client.post("/v1/outcomes", content=body, headers=ADMIN).raise_for_status()

        def monitoring(is_running) -> None:
            while is_running():
                report(bodies[0])
                server.client.get("/v1/monitor").raise_for_status()

        one = each(partial(report, orjson.dumps({"outcomes": workload.outcomes(1)})), 20 * rounds)
        started = time.perf_counter()
        for body in bodies:
            report(body)
        rate = round(1_000_000 / (time.perf_counter() - started), -3)
        command = [CURRENT.command, "monitor", "--store", store]
        took = median(seconds_for(command) for _ in range(rounds))
        p99 = Load(f"{server.url}/v1/predict", workload.singles, 32).run(6 * seconds, monitoring)
    rows = [
        ["Reporting one", one],
        ["Outcomes a second, in batches of 1,000", at_least(rate, 20_000, "{:,.0f}")],
        ["`evocp monitor`, with a million stored", at_most(took, 2, "{:.2f} s")],
        ["Predictions' p99, while reporting and monitoring", at_most(p99.p99_ms, 20, "{:.0f} ms")],
    ]
    table("Outcomes", ["", ""], rows)


def training(rounds: int, seconds: int) -> None:
    for count in (75, 100_000):
        (WORK / f"observed-{count}.csv").write_bytes(workload.observed(count))
    small, large = (
        ["--name", "own", "--data", WORK / f"observed-{count}.csv"] for count in (75, 100_000)
    )
    recipes = {
        "Simulated": [],
        "Simulated, tuned": ["--tune"],
        "75 rows": small,
        "75 rows, tuned": [*small, "--tune"],
        "100,000 rows": large,
    }

    def took(algorithm: str, arguments: list) -> str:
        with TemporaryDirectory(dir=WORK) as store:
            command = [CURRENT.command, "train", algorithm, "--store", store, *arguments]
            return f"{seconds_for(command):.1f} s"

    rows = ([f"`{name}`", *(took(name, own) for own in recipes.values())] for name in LEARNED)
    table("`evocp train`, as a whole process on two cores", ["Algorithm", *recipes], rows)
