"""Fit the tables of evocp.inference.prior to a box export.

python -m benchmarks.fit_prior ../shared/data/boxes/genie-2023.csv
"""

import sys
from pathlib import Path

import numpy as np

from evocp.game.rules import load_rules
from evocp.inference.candidates import list_candidates
from evocp.inference.formula import Formula
from evocp.inference.prediction import prepare
from evocp.inference.prior import HIGH_IV, HIGH_IV_ODDS, KIND, KIND_NAMES, STATUS_SHARES
from evocp.sheets.rows import read_batch
from evocp.sheets.sheet import read_sheet

# Players differ in what they keep. So no level may lean on high IVs more than MOST_HIGH, and
# where the game's rewards do not explain them, one player's habit counts half.
MOST_HIGH = 0.6
REWARDS = ("level 15", "level 20", "level 25")


def fit_prior(export: bytes) -> tuple[list[float], list[float]]:
    """By kind of level: its share of the box, and the likeliest share of high-IV origins."""
    rules = load_rules()
    domain = Formula(rules).domain
    box = prepare(domain, read_batch(rules, read_sheet(export))).rows
    box = box[box["first_stated"] == box["last_stated"]]
    found = list_candidates(box, domain.form_table)
    every = np.bincount(found[:, 0], minlength=len(box))
    high = np.bincount(found[:, 0], found[:, 2:5].min(axis=1) >= HIGH_IV, len(box))
    rows = np.flatnonzero(every)
    kind, odds = KIND[box["first_stated"][rows]], HIGH_IV_ODDS * high[rows] / every[rows]

    counts = np.bincount(kind, minlength=len(KIND_NAMES)) + 5  # Every level keeps some weight.
    tried = np.linspace(0, MOST_HIGH, 61)[:, None]
    likelihood = np.log(1 - tried + tried * odds)
    best = [tried[likelihood[:, kind == at].sum(axis=1).argmax(), 0] for at in range(len(counts))]
    trust = np.where(np.isin(KIND_NAMES, REWARDS), 1, 0.5)
    return (counts / counts.sum()).round(3).tolist(), (best * trust).round(2).tolist()


def fit_status_shares(export: bytes) -> dict[str, dict[int, float]]:
    """By status: the share of its Pokémon at each of the levels that the prior names."""
    batch = read_batch(load_rules(), read_sheet(export))
    shares = {}
    for status, levels in STATUS_SHARES.items():
        own = batch.numbers["level"][batch.flag(status)]
        counts = {level: int((own == level).sum()) + 5 for level in levels}
        total = len(own) + 5 * (len(levels) + 1)
        shares[status] = {level: round(count / total, 2) for level, count in counts.items()}
    return shares


if __name__ == "__main__":
    content = Path(sys.argv[1]).read_bytes()
    shares, high_iv_shares = fit_prior(content)
    print(f"SHARES = {shares}\nHIGH_IV_SHARES = {high_iv_shares}")
    print(f"STATUS_SHARES = {fit_status_shares(content)}")
