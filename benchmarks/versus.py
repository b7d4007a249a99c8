"""evocp beside its peers and its own baseline. A ratio is the median of the rounds' own ratios."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from statistics import median

from benchmarks import servers, workload
from benchmarks.estimators import FOLDER, WHOLE_GAM, ready_made
from benchmarks.installs import BASELINE, BASELINE_COMMIT, LEARNED, MODELS
from benchmarks.load import Load
from benchmarks.report import at_least, at_most, table

OWN, LIMIT = "evocp", "the limit"
MOSEC, ROUTE, MLSERVER = ("mosec", "FastAPI route", "MLServer")
# By model and server: the ways in which it can be asked. A server is judged by its best.
Loads = dict[str, dict[str, list[Load]]]
# By server and model: the least ratio that is aimed at.
Targets = dict[str, dict[str, float]]


def singles(rounds: int, seconds: int) -> None:
    with _everyone() as urls:
        for connections, targets in {
            1: dict.fromkeys([MOSEC, ROUTE, MLSERVER], dict.fromkeys(MODELS, 1.05))
            | {BASELINE_COMMIT: dict.fromkeys(LEARNED, 2) | {"formula": 2.5}},
            4: {BASELINE_COMMIT: {"formula": 1.7}},
            32: {BASELINE_COMMIT: dict.fromkeys(LEARNED, 1.2) | {"formula": 1.4}},
        }.items():
            loads = _own(urls, "/v1/predict?model={}", workload.singles, connections)
            for model, asked in loads.items():
                asked |= _peers(urls, model, 1, connections)
                asked[LIMIT] = [Load(urls[LIMIT], workload.singles, connections)]
            title = f"Single predictions a second, connections: {connections}"
            _compare(title, loads, targets, 1, rounds, seconds)


def batches(rounds: int, seconds: int) -> None:
    rows = workload.BATCH_ROWS
    with _everyone() as urls:
        loads = _own(urls, "/v2/models/{}/infer", workload.tensors, 4)
        for model, asked in loads.items():
            asked |= _peers(urls, model, rows, 4)
        targets = {BASELINE_COMMIT: dict.fromkeys(LEARNED, 1.2) | {"formula": 1.5, "svr": 1}}
        _compare("Rows a second in 1,000-row JSON tensors", loads, targets, rows, rounds, seconds)
        loads = _own(urls, "/v1/predict/batch?model={}", workload.batches, 4)
        _compare("Rows a second in 1,000-row JSON batches", loads, targets, rows, rounds, seconds)


def footprint(rounds: int, seconds: int) -> None:
    """MLServer holds one model; evocp holds all five, and has answered for every species."""

    def used(starting: servers.Starting, models: list[str]) -> tuple[float, float]:
        with starting as server:
            for model in models:
                for pokemon in workload.one_of_each():
                    server.client.post(f"/v1/predict?model={model}", json=pokemon)
            return server.start_seconds, server.rss_mib()

    runs = [
        [
            used(servers.evocp_server(), MODELS),
            used(servers.evocp_server(BASELINE), MODELS),
            used(servers.mlserver(FOLDER / "svr"), []),
        ]
        for _ in range(rounds)
    ]
    measures = [
        ("Start to first prediction", "{:.2f} s", 0, 0.9),
        ("Resident memory", "{:.0f} MiB", 240, 0),
    ]
    rows = [
        [
            name,
            at_most(median(run[0][at] for run in runs), most, form),
            f"{median(run[0][at] / run[1][at] for run in runs):.2f}",
            at_most(median(run[0][at] / run[2][at] for run in runs), share),
        ]
        for at, (name, form, most, share) in enumerate(measures)
    ]
    table("Start and memory", ["", OWN, f"× {BASELINE_COMMIT}", f"× {MLSERVER}"], rows)


@contextmanager
def _everyone() -> Iterator[dict[str, str]]:
    starting = {
        OWN: servers.evocp_server(),
        BASELINE_COMMIT: servers.evocp_server(BASELINE),
        MOSEC: servers.mosec(),
        ROUTE: servers.uvicorn_peer("onnx_route"),
        MLSERVER: servers.mlserver(),
        LIMIT: servers.uvicorn_peer("limit"),
    }
    with ExitStack() as stack:
        yield {name: stack.enter_context(server).url for name, server in starting.items()}


def _own(urls: dict[str, str], path: str, bodies, connections: int) -> Loads:
    return {
        model: {
            name: [Load(urls[name] + path.format(model), bodies, connections)]
            for name in (OWN, BASELINE_COMMIT)
        }
        for model in MODELS
    }


def _peers(urls: dict[str, str], model: str, rows: int, connections: int) -> dict[str, list[Load]]:
    model = "svr" if model == "formula" else model  # No peer has one, so it meets their costliest.
    ways = ["", "-batched"]
    numbers = ready_made(model, rows, workload.numbers)
    whole = WHOLE_GAM if model == "gam" and rows > 1 else model
    tensors = ready_made(whole, rows, workload.tensor)
    return {
        MOSEC: [Load(f"{urls[MOSEC]}/{model}{way}", numbers, connections) for way in ways],
        ROUTE: [Load(f"{urls[ROUTE]}/{model}", numbers, connections)],
        MLSERVER: [
            Load(f"{urls[MLSERVER]}/v2/models/{whole}{way}/infer", tensors, connections)
            for way in ways
        ],
    }


def _compare(
    title: str, loads: Loads, targets: Targets, rows: int, rounds: int, seconds: int
) -> None:
    def row(model: str, asked: dict[str, list[Load]]) -> list[str]:
        runs = {load: [] for ways in asked.values() for load in ways}
        for _ in range(rounds):
            for load, rates in runs.items():
                rates.append(rows * load.run(seconds).per_second)
        best = {name: max(map(runs.get, ways), key=median) for name, ways in asked.items()}
        own = best.pop(OWN)
        ratios = (
            at_least(
                median(mine / theirs for mine, theirs in zip(own, rates, strict=True)),
                targets.get(name, {}).get(model, 0),
            )
            for name, rates in best.items()
        )
        return [f"`{model}`", f"{float(f'{median(own):.3g}'):,.0f}", *ratios]

    others = [f"× {name}" for name in loads["formula"] if name != OWN]
    table(title, ["Model", OWN, *others], (row(*each) for each in loads.items()))
