"""One version's files: packing them, and reading them back without trusting them."""

import hashlib
import io
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from evocp.arrays import Arrays
from evocp.errors import ErrorCode, EvocpError, shorten
from evocp.game.rules import Rules
from evocp.game.tables import FILES, from_texts
from evocp.inference.learned import Learned, LearnedArrays
from evocp.inference.learned.feature_sets import FEATURE_SETS
from evocp.inference.learned.regression import REGRESSION_FUNCTIONS, RegressionFunction
from evocp.inference.model_id import ModelId
from evocp.store.manifest import FORMAT_VERSION, Manifest, TablesManifest

MANIFEST, WEIGHTS, PIPELINE = "manifest.json", "weights.npz", "model.joblib"
_PREFIXES = {"regression": "kernel"}  # Sections that weights.npz has under another name.


@dataclass(frozen=True)
class Weights:
    """The arrays of weights.npz, whose names are `<section>.<name>`."""

    regression: Arrays
    features: Arrays
    intervals: Arrays
    """`quantiles`, by combination of fields."""
    probes: Arrays
    """Some `features`, and the `outputs` that the pipeline gave for them."""
    report: Arrays
    """What `evocp report` draws. Prediction needs none of it."""
    training: Arrays
    """The tables' `stats` of its `forms` at the time, and the digests of its observed rows."""

    def replays(self, regression: RegressionFunction) -> bool:
        outputs = regression(np.array(self.probes["features"], np.float64, order="C"))
        return np.allclose(outputs, self.probes["outputs"], rtol=1e-7, atol=1e-7)


def pack(manifest: Manifest, weights: Weights, pipeline: bytes) -> dict[str, bytes]:
    """The version's files, by name."""
    arrays: dict[str, Any] = {
        f"{_PREFIXES.get(section, section)}.{name}": array
        for section, named in vars(weights).items()
        for name, array in named.items()
    }
    npz = io.BytesIO()
    np.savez(npz, allow_pickle=False, **arrays)
    return with_manifest(manifest, {WEIGHTS: npz.getvalue(), PIPELINE: pipeline})


def with_manifest(manifest: Manifest | TablesManifest, files: dict[str, bytes]) -> dict[str, bytes]:
    """`files`, and a manifest that has their hashes."""
    document = manifest.model_dump(mode="json")
    document["files"] = {name: _sha256(content) for name, content in files.items()}
    document["checksum"] = _checksum(document)
    return files | {MANIFEST: json.dumps(document, indent=2).encode() + b"\n"}


@dataclass(frozen=True)
class Artifact:
    """A version's folder. Whatever is wrong with it comes out as MODEL_UNAVAILABLE."""

    name: str
    version: int
    folder: Path

    @property
    def id(self) -> ModelId:
        return ModelId(self.name, self.version)

    def manifest(self) -> Manifest:
        with self.reading(MANIFEST):
            return Manifest.model_validate(self._document)

    def tables_manifest(self) -> TablesManifest:
        """That of a version of `formula`."""
        with self.reading(MANIFEST):
            return TablesManifest.model_validate(self._document)

    def tables(self) -> Rules:
        with self.reading("its tables"):
            return Rules(from_texts({name: self.content(name).decode() for name in FILES}))

    @cached_property
    def _document(self) -> dict[str, Any]:
        with self.reading(MANIFEST):
            document: dict[str, Any] = json.loads((self.folder / MANIFEST).read_bytes())
            if (found := document["format_version"]) > FORMAT_VERSION:
                raise self.unavailable(f"its format, {found}, needs a newer release of evocp")
            if document.pop("checksum") != _checksum(document):
                raise self.unavailable(f"{MANIFEST} was altered")
            return document

    def format_version(self) -> int:
        """1 where the manifest does not tell."""
        with suppress(EvocpError):
            return self.manifest().format_version
        return 1

    def content(self, name: str) -> bytes:
        """A file's bytes, provided that they are the ones that were stored."""
        with self.reading(name):
            content = (self.folder / name).read_bytes()
            if _sha256(content) != self._document["files"][name]:
                raise self.unavailable(f"{name} was altered or cut short (its hash differs)")
            return content

    def weights(self) -> Weights:
        content = io.BytesIO(self.content(WEIGHTS))
        with self.reading(WEIGHTS), np.load(content, allow_pickle=False) as npz:
            sections: dict[str, Arrays] = {
                _PREFIXES.get(section, section): {} for section in Weights.__annotations__
            }
            for full_name in npz.files:
                prefix, name = full_name.split(".")
                sections[prefix][name] = npz[full_name]
            return Weights(*sections.values())

    def load(self, rules: Rules) -> Learned:
        """The model, once its hashes match and its probe rows give their stored outputs."""
        manifest, weights = self.manifest(), self.weights()
        self.content(PIPELINE)
        algorithm = manifest.recipe.algorithm
        if algorithm not in REGRESSION_FUNCTIONS or manifest.feature_set not in FEATURE_SETS:
            raise self.unavailable("its algorithm or its features need a newer release of evocp")
        with self.reading(WEIGHTS):
            arrays = LearnedArrays(
                algorithm,
                weights.regression,
                manifest.feature_set,
                weights.features,
                weights.intervals["quantiles"],
            )
            model = Learned(self.id, rules, arrays)
            if not weights.replays(model.regression):
                raise self.unavailable("its probe rows no longer give their stored outputs")
            return model

    def unavailable(self, reason: str) -> EvocpError:
        return EvocpError(ErrorCode.MODEL_UNAVAILABLE, f"{self.id} cannot be used: {reason}.")

    @contextmanager
    def reading(self, name: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise self.unavailable(f"{name}: {error.strerror}") from error
        except Exception as error:  # A damaged file can make a parser raise anything.
            if isinstance(error, EvocpError) and error.code == ErrorCode.MODEL_UNAVAILABLE:
                raise
            raise self.unavailable(f"{name} is unreadable ({shorten(str(error), 120)})") from error


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _checksum(document: dict[str, Any]) -> str:
    return _sha256(json.dumps(document, sort_keys=True).encode())
