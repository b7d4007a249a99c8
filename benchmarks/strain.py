"""evocp under heavy work, bad input and a million requests."""

import time
from collections.abc import Callable

import httpx
import orjson

from benchmarks import workload
from benchmarks.installs import CURRENT, MODELS
from benchmarks.load import Load
from benchmarks.report import at_most, table
from benchmarks.servers import ADMIN, evocp_server
from evocp.evaluation.gate import promote
from evocp.store.registry import Registry
from evocp.store.versions import Store


def interference(rounds: int, seconds: int) -> None:
    """The server, its threads and its training process all share one core."""
    full, costliest = (
        orjson.dumps({"pokemon": workload.pokemon(10_000)}),
        workload.costliest_batch(),
    )
    file = workload.export(100_000)
    with evocp_server() as server:
        client = server.client

        def posting(path: str, body: bytes) -> Callable[[Callable[[], bool]], None]:
            def post(is_running: Callable[[], bool]) -> None:
                while is_running():
                    client.post(path, content=body).raise_for_status()

            return post

        def training(is_running: Callable[[], bool]) -> None:
            recipe = {
                "algorithm": "svr",
                "name": "bench",
                "tune": True,
                "parameters": {"max_rows": 20_000},
            }
            job = client.post("/v1/jobs", json=recipe, headers=ADMIN).headers["location"]
            while is_running():
                time.sleep(0.1)
            assert client.delete(job, headers=ADMIN).json()["status"] == "cancelled"

        load = Load(f"{server.url}/v1/predict", workload.singles, 32)
        works = {
            "nothing": None,
            "10,000-row batches": posting("/v1/predict/batch?stages=all", full),
            "the costliest batch": posting("/v1/predict/batch?stages=all", costliest),
            "a 100,000-row file": posting("/v1/predict/csv", file),
            "a training job": training,
        }
        rows = (
            [name, at_most(load.run(6 * seconds, work).p99_ms, 100, "{:.0f} ms")]
            for name, work in works.items()
        )
        table("Single predictions while other work runs", ["Meanwhile", "p99"], rows)


def refusals(rounds: int, seconds: int) -> None:
    def megabytes():
        return (b" " * 2**20 for _ in range(200))

    lying = {"inputs": [{"name": "cp", "shape": [10**12], "datatype": "INT64", "data": [1]}]}
    batch, length = "/v1/predict/batch", {"Content-Length": str(200 * 2**20)}
    cases = {
        "200 MB with a length": (batch, megabytes(), length),
        "200 MB, chunked": (batch, megabytes(), {}),
        "200 MB, chunked, as a file": ("/v1/predict/csv", megabytes(), {}),
        "200,000 nested arrays": (batch, b"[" * 200_000, {}),
        "a million digits": (batch, b'{"pokemon": [{"cp": 1%s}]}' % (b"0" * 10**6), {}),
        "a 3 MB string": (batch, b'{"pokemon": [{"species": "%s"}]}' % (b"x" * 3 * 10**6), {}),
        "a tensor whose shape lies": ("/v2/models/svr/infer", orjson.dumps(lying), {}),
        "the costliest valid batch": (f"{batch}?stages=all", workload.costliest_batch(), {}),
    }
    with evocp_server() as server:
        client = server.client

        def row(name: str, path: str, content, headers: dict[str, str]) -> list[object]:
            before, started = server.rss_mib(), time.perf_counter()
            status = client.post(path, content=content, headers=headers).status_code
            took = at_most(time.perf_counter() - started, 1 if status >= 400 else 0, "{:.2f} s")
            return [name, status, took, f"{round(server.rss_mib() - before):+} MiB"]

        headings = ["Body", "Status", "Time", "Memory afterwards"]
        table("Extreme bodies", headings, (row(name, *case) for name, case in cases.items()))


def soak(rounds: int, seconds: int) -> None:
    with evocp_server() as server:
        loads = [
            Load(f"{server.url}/v1/predict?model={model}", workload.singles, 32) for model in MODELS
        ]
        total, rows = 0, []
        for _ in range(50):
            total += sum(load.run(2 * seconds).requests for load in loads)
            rows.append([f"{total:,}", f"{server.rss_mib():.1f} MiB"])
            if total >= 1_000_000:
                break
        table("A million requests", ["Requests so far", "Resident memory"], [rows[0], rows[-1]])


def promotion(rounds: int, seconds: int) -> None:
    store = Store(CURRENT.store)
    files = {path.name: path.read_bytes() for path in (CURRENT.store / "tree/1").iterdir()}
    versions, delays = [store.publish("promoted", files) for _ in range(2)], []
    pokemon = workload.pokemon(1)[0]
    promote(Registry(store), "promoted", versions[1])
    with (
        evocp_server(workers=2) as server,
        httpx.Client(
            base_url=server.url, headers={"Connection": "close"}, trust_env=False
        ) as client,
    ):
        for version in versions * 3:
            promote(Registry(store), "promoted", version, force=True)
            started = stale = time.perf_counter()
            while time.perf_counter() - started < 2.2:  # Out of step with the workers' own clocks.
                if (
                    client.post("/v1/predict?model=promoted", json=pokemon).json()["model"]
                    != f"promoted:{version}"
                ):
                    stale = time.perf_counter()
            delays.append(stale - started)
    table(
        "Promotion, with two workers",
        ["Latest reply from the old version"],
        [[at_most(max(delays), 2, "{:.2f} s")]],
    )
