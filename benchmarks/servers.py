"""Starting evocp and its peers, each on one core and on loopback."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import httpx
import joblib
import numpy as np
from sklearn.linear_model import LinearRegression

import evocp
from benchmarks import workload

ROOT = Path(__file__).parents[1]
WORK = ROOT / "benchmarks/.work"
STORE = WORK / "models"
EVOCP = Path(sys.executable).with_name("evocp")
LEARNED = ["linear", "tree", "svr", "gam"]
ADMIN = {"Authorization": "Bearer bench"}
SERVER_CORE, CLIENT_CORE = map(str, sorted(os.sched_getaffinity(0))[:2])

_SAME_AS_EVOCP = ["numpy", "scikit-learn", "uvicorn", "uvloop", "httptools"]
_PACKAGES = {
    "mlserver": ["mlserver==1.7.1", "mlserver-sklearn==1.7.1"],
    "tutorial": ["pandas", "--editable", str(ROOT), "--constraint", str(ROOT / "constraints.txt")],
}


@dataclass(frozen=True)
class Server:
    url: str
    pid: int
    start_seconds: float
    """From launch to the first prediction."""

    def rss_mib(self) -> float:
        return (
            int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{self.pid}/status").read_text())[1])
            / 1024
        )


def prepare() -> None:
    """Train a fresh store, and install each peer in an environment of its own."""
    shutil.rmtree(STORE, ignore_errors=True)
    for name in LEARNED:
        evocp.load(name, store=STORE)
    pins = [f"{name}=={version(name)}" for name in _SAME_AS_EVOCP]
    for peer, packages in _PACKAGES.items():
        python, ready = WORK / peer / "bin/python", WORK / peer / "ready"
        if not ready.exists():
            subprocess.run([sys.executable, "-m", "venv", "--clear", WORK / peer], check=True)
            # pip's resolver gives up on MLServer's requirements.
            subprocess.run([python, "-m", "pip", "install", "--quiet", "uv"], check=True)
            install = [python, "-m", "uv", "pip", "install", "--quiet", "--compile-bytecode"]
            subprocess.run([*install, *packages, *pins], check=True)
            ready.touch()


def bare_estimator(model: str) -> tuple[object, object]:
    """The least that MLServer could be asked to do, and the steps that make its input ready."""
    pipeline = joblib.load(STORE / model.removesuffix("-whole") / "1/model.joblib")
    if model == "svr":
        return pipeline["svr"].regressor_, pipeline[:-1].transform
    if model == "linear":
        line, descent = LinearRegression(), pipeline["descent"]
        line.coef_, line.intercept_ = descent.coef_, descent.intercept_
        return line, pipeline[:-1].transform
    if model == "gam-whole":
        return pipeline, np.asarray
    return pipeline[-1], pipeline[:-1].transform if len(pipeline) > 1 else np.asarray


def ready_made_requests(model: str, rows: int):
    predictor, (_, ready) = (
        evocp.load(model.removesuffix("-whole"), store=STORE),
        bare_estimator(model),
    )

    def bodies(count: int) -> Iterator[bytes]:
        features = predictor.design(workload.pokemon(count * min(rows, 5) + rows)).features
        return workload.ready_made(ready(features), rows, count)

    return bodies


@contextmanager
def evocp_server(workers: int = 1) -> Iterator[Server]:
    """As shipped: validation, limits, metrics and the access log are all on."""
    port = _free_port()
    command = [EVOCP, "serve", "--port", port, "--workers", workers]
    with _running(command, port, "/v1/predict?model=svr", next(workload.singles(1))) as server:
        yield server


@contextmanager
def uvicorn_peer(name: str) -> Iterator[Server]:
    port = _free_port()
    command = [WORK / "tutorial/bin/uvicorn", f"benchmarks.peers.{name}:app", "--no-access-log"]
    with _running(
        [*command, "--host", "127.0.0.1", "--port", port],
        port,
        "/v1/predict?model=svr",
        next(workload.singles(1)),
    ) as server:
        yield server


@contextmanager
def mlserver(models: list[str]) -> Iterator[Server]:
    folder, port = WORK / "mlserver-models", _free_port()
    shutil.rmtree(folder, ignore_errors=True)
    for model in models:
        (folder / model).mkdir(parents=True)
        joblib.dump(bare_estimator(model)[0], folder / model / "model.joblib")
        settings = {
            "name": model,
            "implementation": "mlserver_sklearn.SKLearnModel",
            "parameters": {"uri": "./model.joblib"},
        }
        (folder / model / "model-settings.json").write_text(json.dumps(settings))
    tuned = {"debug": False, "parallel_workers": 0, "gzip_enabled": False, "host": "127.0.0.1"}
    ports = {"http_port": port, "grpc_port": _free_port(), "metrics_port": _free_port()}
    (folder / "settings.json").write_text(json.dumps(tuned | ports))
    command, body = (
        [WORK / "mlserver/bin/mlserver", "start", folder],
        next(ready_made_requests("svr", 1)(1)),
    )
    with _running(command, port, "/v2/models/svr/infer", body, cwd=folder) as server:
        yield server


@contextmanager
def _running(
    command: list, port: int, path: str, body: bytes, cwd: Path = ROOT
) -> Iterator[Server]:
    url = f"http://127.0.0.1:{port}"
    settings = {"EVOCP_STORE": str(STORE), "EVOCP_ADMIN_TOKEN": "bench"}
    with (
        httpx.Client(trust_env=False) as client,
        (WORK / f"{Path(command[0]).name}.log").open("wb") as log,
    ):
        started = time.perf_counter()
        pinned = ["taskset", "-c", SERVER_CORE, *map(str, command)]
        process = subprocess.Popen(
            pinned, cwd=cwd, env=os.environ | settings, stdout=log, stderr=log
        )
        try:
            while not _answers(client, url + path, body):
                if process.poll() is not None or time.perf_counter() - started > 120:
                    raise SystemExit(f"{command[0]} did not start. See {log.name}.")
                time.sleep(0.005)
            yield Server(url, process.pid, time.perf_counter() - started)
        finally:
            process.terminate()
            process.wait()


def _answers(client: httpx.Client, url: str, body: bytes) -> bool:
    with suppress(httpx.TransportError):
        return client.post(
            url, content=body, headers={"Content-Type": "application/json"}
        ).is_success
    return False


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
