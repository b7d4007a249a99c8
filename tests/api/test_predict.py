import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.http import MODELS, PIDGEY, assert_problem


def test_formula_is_the_default_and_gives_bounds_and_league_chances(server):
    reply = server.client.post("/v1/predict", json=PIDGEY).json()
    (evolution,) = reply.pop("evolutions")
    assert reply == {"model": "formula:1", "species": "Pidgey"}
    assert evolution["species"] == "Pidgeotto"
    assert evolution["bounds"] == {"min": 656, "max": 695}
    assert 656 <= evolution["low"] < evolution["cp"] < evolution["high"] <= 695
    assert evolution["fits"] == {"little": 0.0, "great": 1.0, "ultra": 1.0}


@pytest.mark.parametrize("model", MODELS[1:])
def test_a_learned_model_gives_an_interval_and_no_bounds(server, model):
    reply = server.predict(model, **PIDGEY).json()
    (evolution,) = reply["evolutions"]
    assert reply["model"] == f"{model}:1"
    assert evolution.keys() == {"species", "cp", "low", "high"}
    assert 630 < evolution["low"] < evolution["cp"] < evolution["high"] < 720
    assert server.predict(f"{model}:1", **PIDGEY).json() == reply


def test_null_fields_and_whole_floats_are_accepted(server):
    loose = PIDGEY | {"cp": 366.0, "ivs": None, "gender": None, "lucky": None, "evolves_to": None}
    assert server.predict(**loose).json() == server.predict(**PIDGEY).json()


def test_stages_all_lists_later_stages(server):
    evolutions = server.predict(stages="all", **PIDGEY).json()["evolutions"]
    assert [one["species"] for one in evolutions] == ["Pidgeotto", "Pidgeot"]


@pytest.mark.parametrize(
    ("body", "status", "code", "word"),
    [
        ("", 400, "invalid_json", "JSON"),
        ('{"species": ', 400, "invalid_json", "JSON"),
        (b'{"species": "\xff", "cp": 10}', 400, "invalid_json", "JSON"),
        ('{"species": "\\ud800", "cp": 10}', 400, "invalid_json", "JSON"),
        ("[]", 422, "invalid_request", "object"),
        ('{"species": "Pidgey"}', 422, "missing_field", "cp"),
        ('{"species": "Pidgey", "cp": NaN}', 422, "invalid_request", "cp"),
        ('{"species": "Pidgey", "cp": 1e999}', 422, "invalid_request", "cp"),
        ('{"species": "Pidgey", "cp": "366"}', 422, "invalid_request", "cp"),
        ('{"species": "Pidgey", "cp": true}', 422, "invalid_request", "cp"),
        ('{"species": "Pidgey", "cp": 36.5}', 422, "invalid_request", "cp"),
        ('{"species": "Pidgey", "cp": 366, "hitpoints": 1}', 422, "invalid_request", "hitpoints"),
        ('{"species": "Pidgey", "cp": 366, "ivs": {"attack": 1}}', 422, "invalid_request", "ivs"),
        ('{"species": "Pidgy", "cp": 366}', 422, "unknown_species", "Did you mean Pidgey?"),
        ('{"species": "", "cp": 366}', 422, "unknown_species", "Unknown"),
        ('{"species": "Nidoran", "cp": 100}', 422, "ambiguous_species", "Nidoran♀ or Nidoran♂"),
        ('{"species": "Pidgey", "cp": 779}', 422, "impossible_pokemon", "778"),
        ('{"species": "Pidgey", "cp": -5}', 422, "impossible_pokemon", "10"),
    ],
)
@pytest.mark.parametrize("model", ["formula", "svr"])
def test_bad_input_is_a_problem_that_names_its_cause(server, model, body, status, code, word):
    response = server.client.post("/v1/predict", params={"model": model}, content=body)
    assert_problem(response, status, code, word)


@pytest.mark.parametrize("model", ["nope", "svr:9", "svr:0", "formula:7", "../svr", "SVR", "a\0"])
def test_an_unknown_model_is_a_404(server, model):
    assert_problem(server.predict(model, **PIDGEY), 404, "unknown_model")


def test_a_bad_query_and_a_wrong_route_are_problems_too(server):
    assert_problem(server.predict(stages="most", **PIDGEY), 422, "invalid_request", "stages")
    assert_problem(server.client.get("/v1/nothing"), 404, "not_found")
    assert_problem(server.client.get("/v1/predict"), 405, "method_not_allowed")
    assert server.client.get("/v1/predict").headers["allow"] == "POST"


@pytest.mark.parametrize("model", MODELS)
def test_a_batch_keeps_its_order_and_fails_only_its_bad_rows(server, model):
    pokemon = [
        {"species": "Pidgy", "cp": 10},
        PIDGEY,
        {"species": "Pidgey", "cp": 9999},
        {"species": "Mewtwo", "cp": 2369},
        PIDGEY | {"level": 77},
    ]
    results = server.results(pokemon, model)
    assert [one.get("error", {}).get("field") for one in results] == [
        "species",
        None,
        "cp",
        None,
        "level",
    ]
    assert results[1]["evolutions"] == server.predict(model, **PIDGEY).json()["evolutions"]
    assert results[3] == {"species": "Mewtwo", "evolutions": []}


@pytest.mark.parametrize("model", MODELS)
def test_a_batch_may_have_nothing_to_predict(server, model):
    assert server.results([], model) == []
    assert "error" in server.results([{"species": "?", "cp": 0}], model)[0]


def test_a_wrong_type_in_a_batch_names_its_row(server):
    response = server.client.post("/v1/predict/batch", json={"pokemon": [PIDGEY, {"species": 1}]})
    assert_problem(response, 422, "invalid_request", "pokemon.1.species")


def test_too_large_a_batch_states_the_limit(server):
    assert len(server.results([PIDGEY] * 10_000)) == 10_000
    response = server.client.post("/v1/predict/batch", json={"pokemon": [PIDGEY] * 10_001})
    assert_problem(response, 413, "too_large", "10000")


def test_concurrent_requests_each_get_their_own_answer(server):
    asked = [
        (MODELS[n % 5], {"species": ("Eevee", "Pidgy", "Ralts")[n % 3], "cp": 100 + n})
        for n in range(300)
    ]
    alone = [server.predict(model, **pokemon).content for model, pokemon in asked]
    with ThreadPoolExecutor(32) as pool:
        together = list(pool.map(lambda one: server.predict(one[0], **one[1]).content, asked))
    assert together == alone
    assert json.loads(alone[0])["species"] == "Eevee"


@pytest.mark.parametrize(
    ("path", "allowed"),
    [("/v1/jobs/1", "DELETE, GET, HEAD"), ("/v1/models/svr/live", "PUT"), ("/docs", "GET, HEAD")],
)
def test_a_wrong_method_is_told_every_right_one(server, path, allowed):
    response = server.client.patch(path)
    assert_problem(response, 405, "method_not_allowed")
    assert response.headers["allow"] == allowed


@pytest.mark.parametrize(
    ("accept", "media_type"),
    [
        ("", "text/csv"),
        ("application/json", "application/json"),
        ("application/json, text/plain, */*", "text/csv"),
        ("application/json, text/csv;q=0.5", "text/csv"),
        ("application/json, text/csv;q=0", "application/json"),
        ("Application/JSON;q=0.2, text/*; Q=0.000", "application/json"),
        ("*/*, text/csv;charset=utf-8;q=0", "application/json"),
        ("application/*, */*;q=0", "application/json"),
        ("application/json, */*;q=0, text/csv", "text/csv"),
        ("application/json;q=0", "text/csv"),
    ],
)
def test_a_files_result_is_json_where_accept_allows_that_and_no_csv(server, accept, media_type):
    box = "species,cp\nPidgey,366"
    response = server.client.post("/v1/predict/csv", content=box, headers={"Accept": accept})
    assert response.headers["content-type"].startswith(media_type)
