"""What default callers get after simulated rebalances, and how soon."""

import csv
import random
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.installs import CURRENT, ROOT, WORK, Build
from benchmarks.load import Load
from benchmarks.report import at_least, at_most, table
from benchmarks.servers import ADMIN, evocp_server
from benchmarks.timing import peak_mib, seconds_for
from benchmarks.workload import RULES, singles
from tests.support import rebalances
from tests.support.rebalances import STATS, Game, fare, popular_pairs, settled
from tests.support.simulated import ordinary_pairs

_DATA = ROOT.parent / "shared/data"
_FIRST_SEED = 50  # The fit was developed on lower ones.


def healing(rounds: int, seconds: int) -> None:
    """Each figure is the worst of the seeds. An error is a share of that under the true tables."""
    results: dict[tuple, list] = {}
    for seed in range(_FIRST_SEED, _FIRST_SEED + rounds):
        for scenario in (_few_forms, _launch, _bad_reporters):
            with TemporaryDirectory(dir=WORK) as folder:
                for key, fared in scenario(seed, Path(folder)):
                    results.setdefault(key, []).append(fared)
    rows = (
        [
            name,
            at_most(max(one.error for one in runs), error),
            at_least(min(one.inside for one in runs), inside, "{:.1%}"),
            at_most(max(one.refused for one in runs), 0.01, "{:.1%}"),
        ]
        for (name, error, inside), runs in results.items()
    )
    table("Simulated rebalances", ["The game", "Error", "Inside the bounds", "Refused"], rows)

    with TemporaryDirectory(dir=WORK) as folder:
        pairs, game = popular_pairs(RULES, _FIRST_SEED, 300), Game(RULES, 0)
        service = settled(RULES, _FIRST_SEED, pairs, Path(folder))
        drifts = 0
        for _ in range(100):
            drifts += len(service.report(game.with_slips(game.drawn(pairs, 1000))).drifts)
        service.heal()
        row = [drifts, len(service.registry.store.versions("formula")) - 1]
    table("100,000 outcomes of an unchanged game", ["Drifts seen", "New versions"], [row])


def fitting(rounds: int, seconds: int) -> None:
    """The server and its fit share one core."""
    chance, pairs = random.Random(0), list(ordinary_pairs(RULES).items())
    rows = []
    for count in (1, 50, 500):
        forms = list(dict.fromkeys(name for pair in pairs for name in pair[::-1]))[:count]
        changes = {name: {stat: chance.uniform(1.04, 1.2) for stat in STATS} for name in forms}
        game = Game(RULES, count, changes)
        outcomes = game.with_slips(game.of_each([one for one in pairs if {*one} & {*forms}], 20))
        with (file := WORK / "rebalanced.csv").open("w", newline="") as text:
            writer = csv.DictWriter(
                text, ["species", "evolves_to", "cp", "hp", "stardust", "cp_new"]
            )
            writer.writeheader()
            writer.writerows(outcomes)
        with TemporaryDirectory(dir=WORK) as store:
            command = [CURRENT.command, "rules", "fit", "--data", file, "--store", store]
            alone = [at_most(seconds_for(command), 60, "{:.1f} s"), f"{peak_mib(command):.0f} MiB"]
        rows.append([count, f"{len(outcomes):,}", *alone, *_unattended(outcomes, seconds)])
    headings = ["Forms changed", "Outcomes", "`rules fit`", "Its memory"]
    table("Fitting tables", [*headings, "From report to live", "p99 during a fit"], rows)


def _unattended(outcomes: list[dict], seconds: int) -> list[str]:
    def report(server) -> None:
        body = {"outcomes": outcomes}
        server.client.post("/v1/outcomes", json=body, headers=ADMIN).raise_for_status()

    with (
        TemporaryDirectory(dir=WORK) as store,
        evocp_server(Build(CURRENT.command, Path(store))) as server,
    ):
        started = time.perf_counter()
        report(server)
        while server.client.get("/v1/models/formula").json()["live"] == 1:
            if time.perf_counter() - started > 300:
                raise SystemExit("The tables were not refitted.")
            time.sleep(0.2)
        took = time.perf_counter() - started
    with (
        TemporaryDirectory(dir=WORK) as store,
        evocp_server(Build(CURRENT.command, Path(store))) as server,
    ):
        load = Load(f"{server.url}/v1/predict?model=formula:1", singles, 32)
        load.run(seconds)
        p99 = load.run(6 * seconds, lambda _: report(server)).p99_ms
    return [at_most(took, 30, "{:.1f} s"), at_most(p99, 100, "{:.0f} ms")]


def _few_forms(seed: int, folder: Path) -> Iterator[tuple]:
    changes, affected = rebalances.few_changes(RULES, seed)
    service = settled(RULES, seed, popular_pairs(RULES, seed) + affected, folder)
    game = Game(RULES, seed + 100, changes)
    service.report(game.with_slips(game.of_each(affected, 20)))
    test = game.of_each(affected, 500)
    yield ("A few forms change: before the fit", 0, 0.97), fare(service.model(), game, test)
    service.heal()
    yield ("After 20 outcomes of each evolution", 1.15, 0.97), fare(service.model(), game, test)


def _launch(seed: int, folder: Path) -> Iterator[tuple]:
    if not _DATA.exists():
        return
    stats, pairs = rebalances.launch(RULES, _DATA, seed)
    service, game = settled(RULES, seed, pairs, folder), Game(RULES, seed + 100, stats=stats)
    test = game.drawn(pairs, 6000)
    for more, total, error in ((1000, 1000, 1.4), (2000, 3000, 1.2)):
        service.report(game.with_slips(game.drawn(pairs, more)))
        service.heal()
        name = f"The stats of 2016 return: after {total:,} outcomes"
        yield (name, error, 0.95), fare(service.model(), game, test)


def _bad_reporters(seed: int, folder: Path) -> Iterator[tuple]:
    for number, (fault, way, is_named) in enumerate(rebalances.BAD_REPORTERS):
        pairs, game = popular_pairs(RULES, seed), Game(RULES, seed + 100)
        named = {"reporter": "good"} if is_named else {}
        service = settled(RULES, seed, pairs, folder / str(number), **named)
        rebalances.with_bad_reporter(service, game, pairs, fault, way, is_named)
        name = "Unchanged, and a reporter reads late or swaps columns"
        yield (name, 1.05, 0), fare(service.model(), game, game.drawn(pairs, 2000))
