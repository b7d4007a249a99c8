"""Simulated Pokémon, and the requests and files made of them."""

import csv
import io
from collections.abc import Iterator
from functools import cache

import numpy as np
import orjson
from tritonclient.http import InferenceServerClient, InferInput

from evocp.game.costs import cost_at
from evocp.game.levels import LEVELS, MULTIPLIERS
from evocp.game.rules import load_rules
from evocp.game.stats import all_shown, raw_cp
from evocp.inference.prior import STEP_CHANCE

BATCH_ROWS = 1_000
RULES = load_rules()
# A species with no evolution would cost evocp less than it costs the peers, so none is drawn.
_EVOLVING = np.unique(RULES.chains.source[RULES.chains.stage == 0])
_TENSORS = {"species": "BYTES", "cp": "INT64", "hp": "INT64", "stardust": "INT64"}
_random = np.random.default_rng(2027)


def scans(count: int, species: int = len(_EVOLVING)) -> Iterator[tuple]:
    """(form, level, IVs, CP, HP, stardust) of fresh random Pokémon."""
    form, step = (
        _random.choice(_EVOLVING[:species], count),
        _random.choice(len(STEP_CHANCE), count, p=STEP_CHANCE),
    )
    ivs = _random.integers(16, size=(3, count))
    stats, multiplier = RULES.base[:, form] + ivs, MULTIPLIERS[step]
    seen = (all_shown(raw_cp(stats, multiplier)), all_shown(stats[2] * multiplier), cost_at(step))
    return zip(*(column.tolist() for column in (form, LEVELS[step], ivs.T, *seen)), strict=True)


def pokemon(count: int) -> list[dict]:
    """No two alike. A fifth give CP alone, two fifths HP too, and two fifths stardust as well."""
    drawn: dict[tuple, None] = {}
    while len(drawn) < count:
        shown_fields = _random.choice([2, 3, 4], count, p=[0.2, 0.4, 0.4]).tolist()
        for (form, _, _, *numbers), fields in zip(scans(count), shown_fields, strict=True):
            drawn[(RULES.forms[form].name, *numbers)[:fields]] = None
    names = ("species", "cp", "hp", "stardust")
    return [dict(zip(names, values, strict=False)) for values in list(drawn)[:count]]


def singles(count: int) -> Iterator[bytes]:
    return map(orjson.dumps, pokemon(count))


def batches(count: int) -> Iterator[bytes]:
    rows = list(singles(count * 5 + BATCH_ROWS))
    return (b'{"pokemon":[%s]}' % b",".join(rows[at]) for at in windows(count))


def tensors(count: int) -> Iterator[bytes]:
    rows = pokemon(count * 5 + BATCH_ROWS)
    columns = {name: [row.get(name, 0) for row in rows] for name in _TENSORS}
    for at in windows(count):
        inputs = [
            {"name": name, "shape": [BATCH_ROWS], "datatype": kind, "data": columns[name][at]}
            for name, kind in _TENSORS.items()
        ]
        yield orjson.dumps({"inputs": inputs})


def binary_tensors(rows: list[dict]) -> tuple[bytes, dict[str, str]]:
    """A body and its headers, as tritonclient sends them by default."""
    inputs = [InferInput(name, [len(rows)], kind) for name, kind in _TENSORS.items()]
    for each in inputs:
        column = [row.get(each.name(), 0) for row in rows]
        each.set_data_from_numpy(np.array(column, object if each.datatype() == "BYTES" else int))
    body, header_length = InferenceServerClient.generate_request_body(inputs)
    return body, {"Inference-Header-Content-Length": str(header_length)}


def numbers(features: np.ndarray) -> bytes:
    """A request to a peer on onnxruntime."""
    return orjson.dumps(features.ravel(), option=orjson.OPT_SERIALIZE_NUMPY)


def tensor(features: np.ndarray) -> bytes:
    """A request to MLServer."""
    only = {"name": "x", "shape": features.shape, "datatype": "FP64", "data": features.ravel()}
    return orjson.dumps({"inputs": [only]}, option=orjson.OPT_SERIALIZE_NUMPY)


def one_of_each() -> list[dict]:
    """Every form, whether or not it evolves, at half of its highest CP."""
    return [
        {"species": form.name, "cp": max(RULES.range_of(at)["cp"][1] // 2, 10)}
        for at, form in enumerate(RULES.forms)
    ]


def appraised(count: int) -> list[dict]:
    """Pokémon whose level and IVs are known."""
    return [
        {"species": RULES.forms[form].name, "cp": cp, "level": level}
        | dict(zip(("attack_iv", "defense_iv", "stamina_iv"), ivs, strict=True))
        for form, level, ivs, cp, _, _ in scans(count)
    ]


def outcomes(count: int, species: int = len(_EVOLVING)) -> list[dict]:
    """Pokémon and the CP that they evolved to, by today's tables."""
    chains = RULES.chains
    first = np.flatnonzero((chains.stage == 0) & np.isin(chains.source, _EVOLVING[:species]))
    target = dict(zip(chains.source[first].tolist(), chains.target[first].tolist(), strict=True))
    form, level, ivs, cp, hp, _ = zip(*scans(count, species), strict=True)
    evolved = [target[each] for each in form]
    multiplier = MULTIPLIERS[np.searchsorted(LEVELS, level)]
    cp_new = all_shown(raw_cp(RULES.base[:, evolved] + np.transpose(ivs), multiplier)).tolist()
    names = [form.name for form in RULES.forms]
    return [
        {"species": names[old], "cp": cp, "hp": hp, "evolves_to": names[new], "cp_new": cp_new}
        for old, cp, hp, new, cp_new in zip(form, cp, hp, evolved, cp_new, strict=True)
    ]


def costliest_batch() -> bytes:
    """A full batch at CP 10, where the weakest species have the most candidates."""
    weakest = sorted(_EVOLVING, key=lambda form: RULES.range_of(form)["cp"][1])[:8]
    rows = [{"species": RULES.forms[weakest[n % 8]].name, "cp": 10} for n in range(10_000)]
    return orjson.dumps({"pokemon": rows})


@cache
def export(rows: int, appraised_share: float = 0.5) -> bytes:
    """A 50-column Poke Genie export. Only some of its rows have IVs."""
    text = io.StringIO()
    writer = csv.writer(text)
    header = "Index,Name,Form,Pokemon Number,Gender,CP,HP,Atk IV,Def IV,Sta IV,Level Min,Level Max"
    header += ",Scan Date,Weight,Height,Lucky,Shadow/Purified,Dust"
    writer.writerow([*header.split(","), *(f"Rank {n}" for n in range(32))])
    ranks = [f"{share:.2%}" for share in _random.random(5000)]
    for n, (at, level, ivs, cp, hp, dust) in enumerate(scans(rows)):
        form = RULES.forms[at]
        name = [RULES.tables.names[form.dex][0], form.labels[0], form.dex, "♀♂"[n % 2]]
        rest = ["2026-01-02 12:00", f"{n % 997 / 10}kg", "0.5m", 0, 0, dust]
        filler = [*ranks[n % 4900 : n % 4900 + 20], *[""] * 12]
        shown_ivs = ivs if n % 4 < 4 * appraised_share else [""] * 3
        writer.writerow([n + 1, *name, cp, hp, *shown_ivs, level, level, *rest, *filler])
    return text.getvalue().encode()


def observed(rows: int) -> bytes:
    """A training file, with some 200 rows for each species."""
    reported = outcomes(rows, species=max(rows // 200, 4))
    lines = [reported[0].keys(), *(row.values() for row in reported)]
    return "\n".join(",".join(map(str, line)) for line in lines).encode()


def windows(count: int, rows: int = BATCH_ROWS) -> Iterator[slice]:
    step = min(rows, 5)
    return (slice(start, start + rows) for start in range(0, count * step, step))
