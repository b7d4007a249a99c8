"""evocp beside its peers. Each ratio is the median of the rounds' own ratios."""

from collections.abc import Iterator
from contextlib import ExitStack
from statistics import median

import httpx

from benchmarks import workload
from benchmarks.load import Load, Run
from benchmarks.report import at_least, at_most, table
from benchmarks.servers import LEARNED, evocp_server, mlserver, ready_made_requests, uvicorn_peer

MODELS = ["formula", *LEARNED]
Runs = dict[tuple[str, str], list[Run]]


def throughput(rounds: int, seconds: int) -> None:
    with ExitStack() as stack:
        own, tutorial, empty, peer = (
            stack.enter_context(server).url
            for server in (
                evocp_server(),
                uvicorn_peer("tutorial"),
                uvicorn_peer("empty"),
                mlserver([*LEARNED, "gam-whole"]),
            )
        )

        def measure(loads: dict[tuple[str, str], Load]) -> Runs:
            """Servers take turns model by model, so that those compared run close in time."""
            runs: Runs = {key: [] for key in sorted(loads, key=lambda key: _peer_model(key[1]))}
            for _ in range(rounds):
                for key, results in runs.items():
                    results.append(loads[key].run(seconds))
            return runs

        def on_v1(path: str, bodies, connections: int, guess: int) -> dict[tuple[str, str], Load]:
            return {
                (name, model): Load(
                    f"{url}{path}?model={model}", bodies, connections, guess // slower
                )
                for name, url, models, slower in (
                    ("evocp", own, MODELS, 1),
                    ("tutorial", tutorial, LEARNED, 4),
                )
                for model in models
            }

        def on_mlserver(rows: int, connections: int, guess: int) -> dict[tuple[str, str], Load]:
            # gam's bare Ridge takes 48 numbers a row, so in bulk its whole pipeline is quicker.
            served = {model: model for model in LEARNED} | (
                {"gam": "gam-whole"} if rows > 1 else {}
            )
            return {
                ("mlserver", model): Load(
                    f"{peer}/v2/models/{name}/infer",
                    ready_made_requests(name, rows),
                    connections,
                    guess,
                )
                for model, name in served.items()
            }

        yardstick = {("empty", "svr"): Load(f"{empty}/v1/predict", workload.singles, 32, 15_000)}
        _report_singles(
            measure(
                on_v1("/v1/predict", workload.singles, 32, 20_000)
                | on_mlserver(1, 32, 3_000)
                | yardstick
            )
        )
        alone = measure(on_v1("/v1/predict", workload.singles, 1, 6_000) | on_mlserver(1, 1, 3_000))
        table(
            "Single predictions a second, on one connection",
            ["Model", "evocp", "MLServer", "Ratio"],
            _rates(alone, "mlserver", 1, {}),
        )

        batches = measure(on_v1("/v1/predict/batch", workload.batches, 4, 400))
        targets = dict.fromkeys(LEARNED, 2) | {"formula": 1}
        headings = ["Model", "evocp", "Tutorial", "Ratio (target 2; `formula` 1)"]
        table(
            "Rows a second in 1,000-row JSON batches",
            headings,
            _rates(batches, "tutorial", 1000, targets),
        )

        tensors = {
            ("evocp", model): Load(f"{own}/v2/models/{model}/infer", workload.tensors, 4, 900)
            for model in MODELS
        }
        rates = _rates(
            measure(tensors | on_mlserver(1000, 4, 600)),
            "mlserver",
            1000,
            dict.fromkeys(LEARNED, 1),
        )
        table(
            "Rows a second in 1,000-row tensors",
            ["Model", "evocp", "MLServer", "Ratio (target 1 if learned)"],
            rates,
        )


def footprint(rounds: int, seconds: int) -> None:
    """MLServer holds one model; evocp holds all five, and has answered for every species."""
    own, peer = [], []
    for _ in range(rounds):
        with evocp_server() as server, httpx.Client(base_url=server.url, trust_env=False) as client:
            for form, (_, highest) in zip(
                workload.RULES.forms, workload.RULES.ranges["cp"].T.tolist(), strict=True
            ):
                client.get(f"/v1/species/{form.name.lower()}").raise_for_status()
                for model in MODELS:
                    pokemon = {"species": form.name, "cp": highest}
                    client.post(f"/v1/predict?model={model}", json=pokemon).raise_for_status()
            own.append((server.start_seconds, server.rss_mib()))
        with mlserver(["svr"]) as server:
            peer.append((server.start_seconds, server.rss_mib()))
    rows = [
        [
            name,
            *(form.format(median(run[at] for run in runs)) for runs in (own, peer)),
            at_most(median(a[at] / b[at] for a, b in zip(own, peer, strict=True)), 0.5),
        ]
        for at, (name, form) in enumerate(
            [("Start to first prediction", "{:.2f} s"), ("Resident memory", "{:.0f} MiB")]
        )
    ]
    table("Start and memory", ["", "evocp", "MLServer", "Ratio (target 0.5)"], rows)


def _report_singles(runs: Runs) -> None:
    def p99(server: str, model: str) -> str:
        return f"{median(run.p99_ms for run in runs[server, model]):.1f}"

    rows = [
        [
            *against_mlserver,
            *against_tutorial[2:],
            f"{p99('evocp', model)} / {p99('mlserver', _peer_model(model))}",
            at_most(_ratio(runs, "mlserver", model, "p99_ms"), 0.5),
        ]
        for model, against_mlserver, against_tutorial in zip(
            MODELS,
            _rates(runs, "mlserver", 1, dict.fromkeys(MODELS, 3)),
            _rates(runs, "tutorial", 1, dict.fromkeys(MODELS, 20)),
            strict=True,
        )
    ]
    headings = ["Model", "evocp", "MLServer", "Ratio (target 3)", "Tutorial", "Ratio (target 20)"]
    headings += ["p99, ms: evocp / MLServer", "Ratio (target 0.5)"]
    table("Single predictions a second, on 32 connections", headings, rows)
    print(
        f"\nAn empty FastAPI route: {median(run.per_second for run in runs['empty', 'svr']):,.0f}."
    )


def _rates(runs: Runs, peer: str, rows: int, targets: dict[str, float]) -> Iterator[list[str]]:
    for model in MODELS:
        keys = [("evocp", model), (peer, _peer_model(model))]
        medians = (rows * median(run.per_second for run in runs[key]) for key in keys)
        rates = (f"{round(rate, -1 if rows == 1 else -3):,.0f}" for rate in medians)
        yield [
            f"`{model}`",
            *rates,
            at_least(_ratio(runs, peer, model, "per_second"), targets.get(model, 0)),
        ]


def _ratio(runs: Runs, peer: str, model: str, measure: str) -> float:
    pairs = zip(runs["evocp", model], runs[peer, _peer_model(model)], strict=True)
    return median(getattr(own, measure) / getattr(other, measure) for own, other in pairs)


def _peer_model(model: str) -> str:
    return "svr" if model == "formula" else model
