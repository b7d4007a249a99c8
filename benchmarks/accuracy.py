"""The errors that docs/models.md and docs/training.md give, but for those of `evocp evaluate`.

python -m benchmarks.accuracy ../shared/data/evolutions/openintro-2016.csv
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import evocp
from benchmarks.report import table
from evocp.datasets.observations import read_observations
from evocp.game.rules import load_rules
from evocp.game.stats import evolution_multiplier
from evocp.sheets.sheet import read_sheet
from evocp.store.registry import Registry
from evocp.store.versions import Store
from evocp.training.recipe import STARTERS, Recipe
from evocp.training.trainer import train
from tests.support import simulated
from tests.support.simulated import TEN, as_csv, evolutions, score, showing

RULES = load_rules()
FIELDS = {"CP": (), "CP, HP": ("hp",), "CP, HP, stardust": ("hp", "stardust")}
STRONGER = {target: {"attack": 1.1} for target in TEN.values()}
STURDIER = {name: STRONGER.get(name, {}) | {"stamina": 1.1} for name in (*TEN, *TEN.values())}
GAMES = {"unchanged": {}, "targets' attack +10%": STRONGER, "and all stamina +10%": STURDIER}


def trained(store: Store, text: str, algorithm: str, **recipe):
    observations = read_observations(RULES, read_sheet(text.encode()))
    return train(
        Recipe(algorithm=algorithm, name="own", **recipe), Registry(store), observations
    ).id


def wild_catches(store: Store) -> Iterator[list]:
    def catch(chance):
        return chance.randint(1, 35), [chance.randint(0, 15) for _ in range(3)]

    rows = evolutions(RULES, 20_000, pairs=simulated.ordinary_pairs(RULES), catch=catch)
    stats = {name: RULES.base[:, form] for name, form in RULES.names.index.items()}
    ratios = (evolution_multiplier(stats[one["species"]], stats[one["evolves_to"]]) for one in rows)
    baseline = mean(
        abs(round(one["cp"] * ratio) - one["cp_new"])
        for one, ratio in zip(rows, ratios, strict=True)
    )
    for name in ("formula", *STARTERS):
        model = evocp.load(name, store=store.root)
        scores = [score(model, showing(rows, *fields), rows) for fields in FIELDS.values()]
        yield [name, *(f"{one.mae / baseline:.2f} · {one.coverage:.0%}" for one in scores)]


def worst_species(store: Store) -> Iterator[list]:
    """Among those with one next stage."""
    pairs = simulated.ordinary_pairs(RULES).items()
    samples = {pair[0]: evolutions(RULES, 500, seed, [pair]) for seed, pair in enumerate(pairs)}
    for name in STARTERS:
        model, cells = evocp.load(name, store=store.root), []
        for fields in FIELDS.values():
            coverage = {
                species: score(model, showing(rows, *fields), rows).coverage
                for species, rows in samples.items()
            }
            worst = min(coverage, key=coverage.get)
            cells.append(f"{worst} {coverage[worst]:.0%}")
        yield [name, *cells]


def own_data(store: Store) -> Iterator[list]:
    for game, changes in GAMES.items():
        log = simulated.with_slips(evolutions(RULES, 4000, changes=changes))
        text = as_csv(showing(log, "hp", "stardust", "cp_new"))
        test = evolutions(RULES, 3000, seed=1, changes=changes)
        names = [*(str(trained(store, text, algorithm)) for algorithm in STARTERS), "formula"]
        models = (evocp.load(name, store=store.root) for name in names)
        scores = (score(model, showing(test, "hp", "stardust"), test) for model in models)
        yield [game, *(f"{one.mae:.1f}, of {one.rows} rows" for one in scores)]


def openintro(store: Store, file: Path) -> Iterator[list]:
    lines = file.read_text(encoding="utf-8").splitlines(keepends=True)
    for chosen in ([line for line in lines if not line.startswith("Eevee")], lines):
        errors = []
        for algorithm in STARTERS:
            ids = [trained(store, "".join(chosen), algorithm, tune=True, seed=n) for n in range(5)]
            scores = [store.artifact(*id).manifest().scores[0] for id in ids]
            errors.append(mean(one.model.mae for one in scores))
        errors.append(mean(one.baseline.mae for one in scores))
        yield [len(chosen) - 1, *(f"{error:.1f}" for error in errors)]


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        store, file = Store(Path(folder)), Path(sys.argv[1])
        table("Wild catches: MAE over the multiplier's", ["Model", *FIELDS], wild_catches(store))
        table("The species with the lowest coverage", ["Model", *FIELDS], worst_species(store))
        table("Own data: MAE", ["Game", *STARTERS, "formula"], own_data(store))
        table("OpenIntro: MAE", ["Rows", *STARTERS, "multipliers"], openintro(store, file))
