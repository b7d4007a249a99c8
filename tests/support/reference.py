"""The game's rules in scalar Python, sharing no arithmetic with the product."""

import csv
import json
import math
import struct
from functools import cache
from itertools import product

# fmt: off
_WHOLE = [struct.unpack("f", struct.pack("f", value))[0] for value in (
    0.094, 0.16639787, 0.21573247, 0.25572005, 0.29024988, 0.3210876, 0.34921268, 0.3752356,
    0.39956728, 0.4225, 0.44310755, 0.4627984, 0.48168495, 0.49985844, 0.51739395, 0.5343543,
    0.5507927, 0.5667545, 0.5822789, 0.5974, 0.6121573, 0.6265671, 0.64065295, 0.65443563, 0.667934,
    0.6811649, 0.69414365, 0.7068842, 0.7193991, 0.7317, 0.7377695, 0.74378943, 0.74976104,
    0.7556855, 0.76156384, 0.76739717, 0.7731865, 0.77893275, 0.784637, 0.7903, 0.7953, 0.8003,
    0.8053, 0.8103, 0.8153, 0.8203, 0.8253, 0.8303, 0.8353, 0.8403, 0.8453,
)]
_COSTS = [
    200, 400, 600, 800, 1000, 1300, 1600, 1900, 2200, 2500, 3000, 3500, 4000, 4500, 5000, 6000,
    7000, 8000, 9000, 10000, 11000, 12000, 13000, 14000, 15000, 15000,
]
# fmt: on
LEVELS = [half / 2 for half in range(2, 103)]
ALL_IVS = list(product(range(16), repeat=3))


@cache
def multiplier(level):
    below, above = _WHOLE[math.floor(level) - 1], _WHOLE[math.ceil(level) - 1]
    return math.sqrt((below**2 + above**2) / 2)


def cp(form, level, ivs, slack=0):
    attack, defense, stamina = form.attack + ivs[0], form.defense + ivs[1], form.stamina + ivs[2]
    raw = attack * math.sqrt(defense * stamina) * multiplier(level) ** 2 / 10
    return max(10, math.floor(raw * (1 + slack)))


def hp(form, level, ivs):
    return (
        10 if form.dex == 292 else max(10, math.floor((form.stamina + ivs[2]) * multiplier(level)))
    )


def stardust(level):
    return _COSTS[int(level - 1) // 2]


def candidates(form, shown_cp):
    """Every (level, IVs) with this CP, by trying them all."""
    levels = [at for at in LEVELS if cp(form, at, (0, 0, 0)) <= shown_cp <= cp(form, at, (15,) * 3)]
    return [(at, ivs) for at in levels for ivs in ALL_IVS if cp(form, at, ivs) == shown_cp]


def form_named(rules, name):
    return rules.forms[rules.names.index[name]]


def named_ivs(ivs):
    return dict(zip(("attack", "defense", "stamina"), ivs, strict=True))


def read_csv(text):
    return list(csv.DictReader(text.removeprefix("\ufeff").splitlines(keepends=True)))


def read_json(done):
    return json.loads(done.stdout)
