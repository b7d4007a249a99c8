"""What is compared, each in an environment of its own, and the models that they serve."""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

ROOT = Path(__file__).parents[1]
WORK = ROOT / "benchmarks/.work"
LEARNED = ["linear", "tree", "svr", "gam"]
MODELS = ["formula", *LEARNED]
BASELINE_COMMIT = "d72052c"

_SAME_AS_EVOCP = ["numpy", "scikit-learn", "uvicorn", "uvloop", "orjson"]
_PEERS = {
    "mlserver": ["mlserver==1.7.1", "mlserver-sklearn==1.7.1"],
    "onnx": [
        *("mosec==0.9.8", "onnxruntime==1.32.0", "skl2onnx==1.20.0"),
        f"fastapi=={version('fastapi')}",
    ],
}


@dataclass(frozen=True)
class Build:
    """One version of evocp, with the starters that it trains."""

    command: Path
    store: Path

    def train_starters(self) -> None:
        shutil.rmtree(self.store, ignore_errors=True)
        for name in LEARNED:
            asked = ["predict", "Pidgey", "366", "--model", name, "--store", self.store]
            subprocess.run([self.command, *asked], check=True, capture_output=True)


CURRENT = Build(Path(sys.executable).with_name("evocp"), WORK / "models")
BASELINE = Build(WORK / BASELINE_COMMIT / "bin/evocp", WORK / "baseline-models")


def install_peers() -> None:
    pins = [f"{name}=={version(name)}" for name in _SAME_AS_EVOCP]
    for name, packages in _PEERS.items():
        _install(name, [*packages, *pins, "httptools"])


def install_baseline() -> None:
    source = WORK / "baseline-source"
    shutil.rmtree(source, ignore_errors=True)
    source.mkdir(parents=True)
    archive = subprocess.check_output(["git", "archive", BASELINE_COMMIT], cwd=ROOT)
    subprocess.run(["tar", "--extract", "--directory", source], input=archive, check=True)
    _install(BASELINE_COMMIT, [source, "--constraint", source / "constraints.txt"])


def _install(name: str, packages: list) -> None:
    python, ready = WORK / name / "bin/python", WORK / name / "ready"
    if ready.exists():
        return
    subprocess.run([sys.executable, "-m", "venv", "--clear", WORK / name], check=True)
    # pip's resolver gives up on MLServer's requirements.
    install = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--compile-bytecode"]
    subprocess.run([*install, "--python", python, *packages], check=True)
    ready.touch()
