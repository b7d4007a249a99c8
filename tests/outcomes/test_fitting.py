"""What callers get once the tables have been fitted to simulated outcomes."""

import csv
import random
from statistics import mean

import pytest

import evocp as library
from tests.support import reference
from tests.support.in_process import evocp
from tests.support.rebalances import (
    BAD_REPORTERS,
    STATS,
    Game,
    Service,
    asked,
    fare,
    few_changes,
    launch,
    popular_pairs,
    settled,
    with_bad_reporter,
)
from tests.support.reference import named_ivs, read_json
from tests.support.simulated import as_csv, evolutions, showing

MACHOKE = {"Machoke": {"attack": 1.08}}
MACHOP_LINE = [("Machop", "Machoke"), ("Machoke", "Machamp")]


@pytest.fixture
def service(rules, tmp_path):
    return settled(rules, 0, popular_pairs(rules, 0) + MACHOP_LINE, tmp_path)


def live_stats(service, name):
    form = reference.form_named(service.registry.fresh_rules(), name)
    return [getattr(form, stat) for stat in STATS]


def true_stats(game, name):
    return [getattr(game.forms[name], stat) for stat in STATS]


@pytest.mark.parametrize("seed", [20, 21])
def test_twenty_outcomes_mend_a_source_a_target_and_a_middle_stage(rules, tmp_path, seed):
    changes, affected = few_changes(rules, seed)
    service = settled(rules, seed, popular_pairs(rules, seed) + affected, tmp_path)
    game = Game(rules, seed + 100, changes)
    service.report(game.with_slips(game.of_each(affected, 20)))
    test = game.of_each(affected, 300)

    meanwhile = fare(service.model(), game, test)
    assert (meanwhile.provisional, meanwhile.refused) == (1, 0)
    assert meanwhile.error > 3
    assert meanwhile.inside >= 0.97

    service.heal()
    after = fare(service.model(), game, test)
    assert after.error <= 1.15
    assert after.inside >= 0.97
    assert after.refused < 0.01
    others = zip(service.registry.rules.forms, rules.forms, strict=True)
    assert {now.name for now, was in others if now != was and not now.is_costume} == changes.keys()


def test_a_general_rebalance_is_followed_and_unobserved_species_stay_provisional(
    rules, data, tmp_path
):
    stats, pairs = launch(rules, data, 20)
    service, game = settled(rules, 20, pairs, tmp_path), Game(rules, 120, stats=stats)
    test = game.drawn(pairs, 4000)
    for count, most in ((1000, 1.4), (2000, 1.2)):
        service.report(game.with_slips(game.drawn(pairs, count)))
        assert fare(service.model(), game, test).inside >= 0.95
        service.heal()
        after = fare(service.model(), game, test)
        assert after.error <= most
        assert after.inside >= 0.95
        assert after.refused < 0.01
        (unobserved,) = service.model().predict("Mudkip", 500)["evolutions"]
        assert unobserved["provisional"]
        assert unobserved["bounds"]["max"] > 1.3 * unobserved["bounds"]["min"]
    # The second fit only improved on the first, so one rollback undoes both.
    service.registry.rollback("formula")
    assert service.model().id == "formula:1"


def test_a_general_rebalance_shows_within_forty_outcomes_and_is_fitted_as_more_come(
    rules, data, tmp_path
):
    stats, pairs = launch(rules, data, 21)
    service, game = settled(rules, 21, pairs, tmp_path), Game(rules, 121, stats=stats)
    test = game.drawn(pairs, 1000)
    service.report(game.drawn(pairs, 40))
    early = fare(service.model(), game, test)
    assert (early.provisional, early.refused) == (1, 0)
    errors = []
    for count in (60, 200):
        service.report(game.with_slips(game.drawn(pairs, count)))
        service.heal()
        errors.append(fare(service.model(), game, test).error)
    assert errors[1] < 0.9 * errors[0] < early.error / 2


@pytest.mark.parametrize(("fault", "way", "is_named"), BAD_REPORTERS)
def test_a_bad_reporter_moves_no_cp(rules, tmp_path, fault, way, is_named):
    pairs = popular_pairs(rules, 20, 30)
    service = settled(rules, 20, pairs, tmp_path, **({"reporter": "good"} if is_named else {}))
    game = Game(rules, 120)
    review = with_bad_reporter(service, game, pairs, fault, way, is_named, rounds=2)
    assert service.registry.store.versions("formula") == [1]
    after = fare(service.model(), game, game.drawn(pairs, 1000))
    assert after.error == 1
    if fault == "swapped" or (is_named and way == "fifth"):
        assert after.provisional == 0
        assert review.contradicted == ["bad"] * (fault != "swapped")


def test_a_learner_trained_on_late_readings_is_no_worse(rules, store):
    pairs, game = popular_pairs(rules, 20, 10), Game(rules, 120)
    service = settled(rules, 20, pairs, store)
    service.report(game.drawn(pairs, 200, power_ups=4))
    evocp("train", "gam", "--outcomes", "--promote", store=store)
    test = game.drawn(pairs, 2000)
    before, after = (fare(service.model(f"gam:{version}"), game, test).error for version in (1, 2))
    assert after <= 1.05 * before


def test_an_unchanged_game_gets_no_version_and_nothing_provisional(rules, tmp_path):
    pairs, game = popular_pairs(rules, 20, 300), Game(rules, 120)
    service = settled(rules, 20, pairs, tmp_path)
    for _ in range(10):
        assert service.report(game.with_slips(game.drawn(pairs, 3000))).drifts == {}
    assert service.heal() == []
    assert service.registry.store.versions("formula") == [1]
    assert fare(service.model(), game, game.drawn(pairs, 1000)).provisional == 0


def test_of_several_reporters_more_than_one_must_agree(rules, tmp_path):
    service = settled(rules, 0, MACHOP_LINE, tmp_path, reporter="ann")
    game = Game(rules, 1, MACHOKE)
    service.report([one | {"reporter": "bob"} for one in game.of_each(MACHOP_LINE, 30)])
    assert "only one of several reporters" in service.heal()[0]
    service.report([one | {"reporter": "ann"} for one in game.of_each(MACHOP_LINE, 5)])
    service.heal()
    assert live_stats(service, "Machoke") == true_stats(game, "Machoke")


def test_a_second_change_is_followed_and_so_is_a_return_to_the_published_stats(rules, service):
    for seed, changes in enumerate([MACHOKE, {"Machoke": {"attack": 0.93}}, {}]):
        game = Game(rules, seed, changes)
        service.report(game.of_each(MACHOP_LINE, 25))
        service.heal()
        assert live_stats(service, "Machoke") == true_stats(game, "Machoke")
    assert service.model().id == "formula:1"


def test_a_few_outcomes_with_level_and_ivs_pin_all_three_stats(rules, service):
    changes = {"Machamp": {"attack": 1.1, "defense": 0.9, "stamina": 1.07}}
    rows = evolutions(rules, 8, 0, {"Machoke": "Machamp"}, changes)
    service.report(showing(rows, "level", "ivs", "cp_new"))
    (said,) = service.heal()
    assert "(pinned, from 8 outcomes)" in said
    assert live_stats(service, "Machamp") == true_stats(Game(rules, 0, changes), "Machamp")


def test_hp_after_evolving_tells_stamina_from_defence(rules, service):
    game = Game(rules, 1, {"Machamp": {"stamina": 1.1}})
    rows = evolutions(rules, 8, 0, {"Machoke": "Machamp"}, {"Machamp": {"stamina": 1.1}})
    for row in rows:
        row["hp_new"] = reference.hp(game.forms["Machamp"], row["level"], [*row["ivs"].values()])
    service.report(showing(rows, "cp_new", "hp_new"))
    service.heal()
    assert live_stats(service, "Machamp")[2] == game.forms["Machamp"].stamina


def test_both_ends_of_an_evolution_can_change(rules, service):
    game = Game(rules, 1, {"Machop": {"attack": 1.12, "stamina": 0.9}, "Machoke": {"attack": 0.92}})
    service.report(game.with_slips(game.of_each(MACHOP_LINE[:1], 100)))
    service.heal()
    after = fare(service.model(), game, game.of_each(MACHOP_LINE[:1], 1000))
    assert after.error < 1.3
    assert after.inside >= 0.95
    assert after.refused < 0.01


def test_in_dispute_no_league_entry_and_no_chance_is_falsely_certain(rules, service):
    game = Game(rules, 1, MACHOKE)
    service.report(game.of_each(MACHOP_LINE[:1], 10))
    machop = {"level": 20, "ivs": named_ivs((10, 10, 10)), "leagues": True}
    for heals in (False, True):
        if heals:
            service.heal()
        reply = service.model().predict("Machop", **machop)
        (machoke,) = reply["evolutions"]
        level = machoke["leagues"]["great"]["level"]
        assert reference.cp(game.forms["Machoke"], level, (10, 10, 10)) <= 1500
        assert machoke["provisional"]
        assert ("were fitted" if heals else "in dispute") in reply["note"]
        test = game.of_each(MACHOP_LINE[:1], 500)
        for result, row in zip(
            service.model().predict_batch(asked(test))["results"], test, strict=True
        ):
            chance = result["evolutions"][0]["fits"]["great"]
            assert chance != (row["cp_new"] > 1500)
    assert "provisional" not in service.model().predict("Pidgey", 366)["evolutions"][0]
    assert (
        "provisional" not in service.model("formula:1").predict("Machop", **machop)["evolutions"][0]
    )


@pytest.mark.parametrize("by_level", [lambda level: 1.03, lambda level: 1 + level / 600])
def test_a_change_in_the_multipliers_shows_outside_the_bounds_and_moves_no_stats(
    rules, service, tmp_path, monkeypatch, by_level
):
    usual = reference.multiplier
    monkeypatch.setattr(reference, "multiplier", lambda level: usual(level) * by_level(level))
    pairs, game = popular_pairs(rules, 0)[:20], Game(rules, 1)
    for count in (60, 500):
        service.report(game.with_slips(game.drawn(pairs, count)))
        said = service.heal()
    assert "multipliers" in said[0]
    found = read_json(evocp("monitor", "--json", store=tmp_path))
    assert (found["fitted"], found["outside_bounds"] > 0.1) == ([], True)


@pytest.mark.parametrize(
    ("real", "said", "hint"),
    [
        (("Machop", "Machamp"), {"evolves_to": None}, "from Machop to Machamp"),
        (("Eevee", "Flareon"), {"evolves_to": "Jolteon"}, "from Eevee to Flareon"),
        (
            ("Alolan Rattata", "Alolan Raticate"),
            {"species": "Rattata", "evolves_to": None},
            "Alolan",
        ),
        (("Machop", "Machop"), {"evolves_to": None}, "did not evolve"),
    ],
)
def test_the_only_reporter_moves_no_cp_by_naming_the_wrong_form(rules, tmp_path, real, said, hint):
    service = Service(tmp_path)
    service.report([one | said for one in Game(rules, 1).of_each([real], 30)])
    assert hint in service.heal()[0]
    assert service.registry.store.versions("formula") == [1]


def test_nor_by_reading_hp_after_evolving_or_purifying_first(rules, tmp_path):
    machoke, rows = (
        reference.form_named(rules, "Machoke"),
        evolutions(rules, 30, 0, MACHOP_LINE[:1]),
    )

    def late_hp(level, ivs):
        return {"hp": reference.hp(machoke, level, ivs)}

    def purified(level, ivs):
        return {"cp_new": reference.cp(machoke, max(level, 25), [min(iv + 2, 15) for iv in ivs])}

    for mistake, own in ((late_hp, rows), (purified, [row for row in rows if row["level"] > 19])):
        wrong = [row | mistake(row["level"], [*row["ivs"].values()]) for row in own]
        service = Service(tmp_path / mistake.__name__)
        assert service.report(showing(wrong, "hp", "cp_new")).drifts
        assert "stay as they are" in service.heal()[0]
        assert service.registry.store.versions("formula") == [1]


def test_outcomes_that_cannot_be_fitted_hold_up_no_others(rules, service):
    game = Game(rules, 1, MACHOKE)
    planned = {"species": "Machop", "level": 10, "ivs": named_ivs((5, 5, 5)), "power_up_to": 20}
    service.report([planned | {"cp_new": reference.cp(game.forms["Machoke"], 20, (5, 5, 5))}])
    service.report(game.of_each([*MACHOP_LINE[:1], ("Girafarig", "Farigiraf")], 20))
    service.report(game.of_each([("Pidgey", "Pidgeotto")], 20, power_ups=4))
    assert "Pidgey's line stay as they are" in service.heal()[-1]
    assert live_stats(service, "Machoke") == true_stats(game, "Machoke")


def test_a_costume_follows_its_form_and_a_mega_or_a_twin_is_in_doubt(rules, tmp_path):
    changed = ("Gengar", "Mega Gengar", "Graveler", "Alolan Graveler", "Eevee")
    service, game = Service(tmp_path), Game(rules, 1, {name: {"attack": 1.1} for name in changed})
    seen = [("Haunter", "Gengar"), ("Geodude", "Graveler"), ("Eevee", "Vaporeon")]
    twins = [("Alolan Geodude", "Alolan Graveler")]
    service.report(game.of_each(seen, 20))
    service.heal()
    assert live_stats(service, "Eevee (Costume)") == true_stats(game, "Eevee")
    unseen = fare(service.model(), game, game.of_each([("Gengar", "Mega Gengar"), *twins], 200))
    assert (unseen.provisional, unseen.inside) == (1, 1)

    unchanged = Game(rules, 2)
    service.report(unchanged.of_each(twins, 10))
    assert fare(service.model(), unchanged, unchanged.of_each(twins, 10)).provisional == 0


def test_a_branch_that_goes_by_the_highest_iv_is_pinned(rules, tmp_path):
    changes, service = {"Hitmonlee": {"attack": 0.92}}, Service(tmp_path)
    rows = evolutions(rules, 90, 0, {"Tyrogue": "Hitmonlee"}, changes)
    rows = [row for row in rows if row["ivs"]["attack"] == max(row["ivs"].values())]
    service.report(showing(rows, "hp", "evolves_to", "cp_new"))
    service.heal()
    assert live_stats(service, "Hitmonlee") == true_stats(Game(rules, 0, changes), "Hitmonlee")


def test_fitted_stats_predict_the_real_evolutions_of_2016(data, tmp_path):
    with (data / "evolutions/openintro-2016.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["species"] != "Eevee"]
    random.Random(0).shuffle(rows)
    errors = []
    for fold in range(5):
        rest = [row for at, row in enumerate(rows) if at % 5 != fold]
        (tmp_path / "rest.csv").write_text(as_csv(rest), encoding="utf-8")
        evocp("rules", "fit", "--data", "rest.csv", "--out", fold, cwd=tmp_path)
        formula = library.load(store=tmp_path, rules=tmp_path / str(fold))
        for row in rows[fold::5]:
            seen = {"hp": int(row["hp"]), "stardust": int(row["power_up_stardust"])}
            (got,) = formula.predict(row["species"], int(row["cp"]), **seen)["evolutions"]
            errors.append(abs(got["cp"] - int(row["cp_new"])))
    assert len(errors) == 69
    assert mean(errors) <= 1.7
