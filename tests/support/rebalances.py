"""Simulated rebalances, and what callers get afterwards. Pokémon come from `reference`."""

import csv
import json
import random
from dataclasses import replace
from itertools import product
from statistics import mean
from types import SimpleNamespace

from evocp.evaluation.disputes import update_disputes
from evocp.game.rules import Rules
from evocp.inference.formula import Formula
from evocp.library import Predictor
from evocp.outcomes.fitting.refit import heal
from evocp.outcomes.receiving import from_json
from evocp.store.registry import Registry
from evocp.store.versions import Store
from tests.support import reference
from tests.support.simulated import catch, changed, ordinary_pairs

STATS = ("attack", "defense", "stamina")


class Game:
    """The true stats, and players who evolve Pokémon under them."""

    def __init__(self, rules, seed, changes=None, stats=None):
        """`changes` scales stats, as in {"Abra": {"attack": 1.1}}, and `stats` replaces them."""
        self.rules, self.chance = rules, random.Random(seed)
        self.forms = {
            form.name: replace(changed(form, changes or {}), **(stats or {}).get(form.name, {}))
            for form in rules.forms
        }

    def outcome(self, source, target, power_ups=0):
        """30% have CP alone, 40% HP too, and 30% stardust as well."""
        (level, ivs), before = catch(self.chance), self.forms[source]
        seen = {"hp": reference.hp(before, level, ivs), "stardust": reference.stardust(level)}
        (shown,) = self.chance.choices([0, 1, 2], [3, 4, 3])
        return {
            "species": source,
            "evolves_to": target,
            "cp": reference.cp(before, level, ivs),
            **dict(list(seen.items())[:shown]),
            "cp_new": reference.cp(self.forms[target], level + power_ups / 2, ivs),
        }

    def drawn(self, pairs, count, **how):
        """The nth evolution is 1/n as common as the first."""
        weights = [1 / rank for rank in range(1, len(pairs) + 1)]
        return [self.outcome(*pair, **how) for pair in self.chance.choices(pairs, weights, k=count)]

    def of_each(self, pairs, count, **how):
        return [self.outcome(*pair, **how) for _ in range(count) for pair in pairs]

    def with_slips(self, outcomes, share=0.02):
        """A wrong digit, a digit too many or too few, or two columns swapped."""
        for one in outcomes:
            if self.chance.random() < share:
                field = self.chance.choice(["cp", "cp_new"])
                digit = self.chance.choice([-1, 1]) * self.chance.choice([3, 7, 20, 50, 100])
                typos = [one[field] + digit, one[field] + digit, one[field] * 10, one[field] // 10]
                one |= self.chance.choice([swapped(one), *({field: max(cp, 1)} for cp in typos)])
        return outcomes

    def true_formula(self):
        return Predictor(Formula(Rules(replace(self.rules.tables, forms=[*self.forms.values()]))))


class Service:
    """A store, and what a server does with the outcomes that it gets."""

    def __init__(self, folder):
        self.registry = Registry(Store(folder))

    def report(self, outcomes):
        for start in range(0, len(outcomes), 10_000):
            received = from_json(self.registry.fresh_rules(), outcomes[start : start + 10_000])
            received.store(self.registry.store.log, 10**6)
        return update_disputes(self.registry)

    def heal(self):
        return heal(self.registry)

    def model(self, name="formula"):
        self.registry.refresh()
        return Predictor(self.registry.get(name))


def swapped(outcome):
    return outcome | {"cp": outcome["cp_new"], "cp_new": outcome["cp"]}


def asked(outcomes):
    return [{name: one[name] for name in one.keys() - {"cp_new", "reporter"}} for one in outcomes]


def fare(model, game, outcomes):
    """`error` is a share of that of `formula` under the true stats."""

    def answers(model):
        results = zip(model.predict_batch(asked(outcomes))["results"], outcomes, strict=True)
        return [(one["evolutions"][0], row["cp_new"]) for one, row in results if "error" not in one]

    def mae(found):
        return mean(abs(one["cp"] - truth) for one, truth in found)

    found = answers(model)
    bounds = [one.get("bounds", {"min": one["low"], "max": one["high"]}) for one, _ in found]
    truths = [truth for _, truth in found]
    return SimpleNamespace(
        error=mae(found) / mae(answers(game.true_formula())),
        inside=mean(b["min"] <= truth <= b["max"] for b, truth in zip(bounds, truths, strict=True)),
        refused=1 - len(found) / len(outcomes),
        provisional=mean("provisional" in one for one, _ in found),
    )


def popular_pairs(rules, seed, count=72):
    pairs = list(ordinary_pairs(rules).items())
    return random.Random(seed).sample(pairs, count)


def launch(rules, data, seed):
    """The stats of 2016, and that game's evolutions from the most popular down."""
    with (data / "game/base-stats-2016.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    stats = {
        rules.forms[rules.names.by_dex[int(row["dex"])][0]].name: {
            stat: int(row[stat]) for stat in STATS
        }
        for row in rows
    }
    ends = [
        (rules.form_names[one.source], rules.form_names[one.target])
        for one in rules.chains.all
        if one.stage == 0
    ]
    pairs = [pair for pair in ends if {*pair} <= stats.keys()]
    random.Random(seed).shuffle(pairs)
    return stats, pairs


def few_changes(rules, seed):
    """A source, a target and a middle stage each get one or two stats changed by 5 to 15%."""
    chance, pairs = random.Random(seed), ordinary_pairs(rules)
    lines = [(one, pairs[one], pairs[pairs[one]]) for one in pairs if pairs[one] in pairs]
    lines = [line for line in lines if len({*line} & {"Wurmple", "Tyrogue"}) == 0]
    chosen = chance.sample([line for line in lines if list(pairs.values()).count(line[1]) == 1], 3)
    changes, affected = {}, []
    for stage, line in enumerate(chosen):
        way = chance.choice([-1, 1])
        stats = chance.sample(STATS, chance.choice([1, 2]))
        changes[line[stage]] = {stat: 1 + way * chance.uniform(0.05, 0.15) for stat in stats}
        affected += [pair for pair in (line[:2], line[1:]) if line[stage] in pair]
    return changes, affected


def settled(rules, seed, pairs, folder, **fields):
    """A service with 3,000 outcomes of the game as the tables have it."""
    service, game = Service(folder), Game(rules, seed)
    service.report([one | fields for one in game.with_slips(game.drawn(pairs, 3000))])
    return service


BAD_REPORTERS = list(product(["late", "late by any", "swapped"], ["burst", "fifth"], [False, True]))


def with_bad_reporter(service, game, pairs, fault, way, is_named, rounds=4):
    """After the outcomes so far, a reporter reads the CP after power-ups, or swaps its columns."""

    def named(reporter, outcome):
        return outcome | {"reporter": reporter} if is_named else outcome

    def bad(count):
        for pair in game.chance.choices(pairs[: game.chance.choice([3, 10, 72])], k=count):
            power_ups = {"late": 4, "late by any": game.chance.randint(1, 8)}.get(fault, 0)
            one = game.outcome(*pair, power_ups)
            yield named("bad", swapped(one) if fault == "swapped" else one)

    for _ in range(rounds):
        good = game.with_slips(game.drawn(pairs, 0 if way == "burst" else 400))
        outcomes = [*(named("good", one) for one in good), *bad(100)]
        game.chance.shuffle(outcomes)
        review = service.report(outcomes)
        service.heal()
    return review


def masterfile_with_machoke(data, attack=191):
    """The real one, with the attack that Machoke has at 8% more, or with another."""
    master = json.loads((data / "game/masterfile-2026-08-21.json").read_bytes())
    master["pokemon"]["67"]["attack"] = attack
    return json.dumps(master)
