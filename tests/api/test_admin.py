"""Promotion and training jobs over HTTP."""

import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

import evocp as library
from evocp.store.registry import Registry
from evocp.store.versions import Store
from evocp.training.recipe import Recipe
from evocp.training.trainer import train
from tests.support.commands import ADMIN, TOKEN, is_gone, serving, wait_for
from tests.support.http import PIDGEY, assert_problem

QUICK = {"algorithm": "linear", "simulated_rows": 500}
SLOW = {"algorithm": "svr", "tune": True, "parameters": {"max_rows": 20_000, "C": 1e6}}
ADMIN_ROUTES = [
    ("PUT", "/v1/models/svr/live"),
    ("POST", "/v1/models/svr/rollback"),
    ("POST", "/v1/jobs"),
    ("GET", "/v1/jobs"),
    ("GET", "/v1/jobs/1"),
    ("DELETE", "/v1/jobs/1"),
]


def start(server, recipe):
    response = server.client.post("/v1/jobs", json=recipe, headers=ADMIN)
    assert response.status_code == 202, response.text
    return response.headers["location"]


def job_when(server, location, reached):
    def poll():
        job = server.client.get(location, headers=ADMIN).json()
        return reached(job) and job

    return wait_for(poll)


def ended(job):
    return job["status"] not in ("queued", "running")


def fitting(job):
    return job["progress"] >= 0.2


def test_admin_routes_refuse_everyone_while_no_token_is_set(server):
    for method, path in ADMIN_ROUTES:
        for headers in ({}, ADMIN, {"Authorization": "Bearer"}):
            assert_problem(
                server.client.request(method, path, headers=headers), 403, "admin_disabled"
            )


def test_admin_routes_refuse_a_missing_or_wrong_token_before_reading_the_body(admin_server):
    for method, path in ADMIN_ROUTES:
        for given in (
            b"",
            b"Bearer wrong",
            f"Basic {TOKEN}".encode(),
            f"Bearer {TOKEN}x".encode(),
            b"Bearer \xe9",
        ):
            response = admin_server.client.request(
                method, path, content="{", headers={"Authorization": given}
            )
            assert_problem(response, 401, "unauthorized")
            assert response.headers["www-authenticate"] == "Bearer"
    assert TOKEN not in admin_server.log.read_text()


def test_a_job_on_observed_rows_stores_a_model_that_is_then_served(admin_server):
    rows = [{"species": "Pidgey", "cp": cp, "cp_new": 2 * cp} for cp in range(100, 300, 20)]
    recipe = {
        "algorithm": "gam",
        "name": "mine",
        "rows": [*rows, {"species": "Pidgey", "cp": 1, "cp_new": None}],
    }
    job = job_when(admin_server, start(admin_server, recipe), ended)
    assert (job["status"], job["model"], job["progress"]) == ("succeeded", "mine:1", 1)
    assert "Row 11 was left out" in job["left_out"][0]
    assert (
        admin_server.predict("mine", species="Pidgey", cp=150).json()["evolutions"][0]["cp"] == 300
    )


def test_a_bad_recipe_is_refused_at_once_and_a_bad_fit_fails_its_job(admin_server, store):
    for recipe, word in (
        ({"algorithm": "svr", "parameters": {"C": -1}}, "greater than 0"),
        ({"algorithm": "svr", "name": "../x"}, "cannot name"),
        ({"algorithm": "svr", "name": "tree"}, "built-in"),
    ):
        assert_problem(
            admin_server.client.post("/v1/jobs", json=recipe, headers=ADMIN),
            422,
            "invalid_recipe",
            word,
        )
    by_path = admin_server.client.post(
        "/v1/jobs", json={"algorithm": "svr", "data": "a.csv"}, headers=ADMIN
    )
    assert_problem(by_path, 422, "invalid_request", "data")
    assert_problem(admin_server.client.get("/v1/jobs/..", headers=ADMIN), 404, "not_found")
    assert_problem(
        admin_server.client.get("/v1/jobs/" + "0" * 24, headers=ADMIN), 404, "unknown_job"
    )

    job = job_when(
        admin_server, start(admin_server, QUICK | {"parameters": {"learning_rate": 9}}), ended
    )
    assert (job["status"], Store(store).versions("linear")) == ("failed", [1])
    assert "learning rate" in job["error"]


def test_the_queue_is_bounded_and_any_server_can_cancel(store, tmp_path):
    settings = {"store": store, "admin_token": TOKEN, "job_queue": 3}
    with serving(tmp_path, **settings) as one, serving(tmp_path, **settings) as other:
        running, waiting, last = start(one, SLOW), start(one, SLOW), start(other, QUICK)
        assert_problem(other.client.post("/v1/jobs", json=QUICK, headers=ADMIN), 429, "queue_full")
        job_when(other, running, fitting)
        assert other.client.get(last, headers=ADMIN).json()["status"] == "queued"
        for location in (waiting, running):
            assert other.client.delete(location, headers=ADMIN).json()["status"] == "cancelled"
        assert one.children("jobs.worker") == []
        assert job_when(one, last, ended)["model"] == "linear:2"
        assert one.client.delete(last, headers=ADMIN).json()["status"] == "succeeded"
    assert Store(store).versions("svr") == [1]


@pytest.mark.skipif(sys.platform != "linux", reason="the limit is Linux's RLIMIT_DATA")
@pytest.mark.parametrize(
    "recipe",
    [
        {
            "algorithm": "linear",
            "parameters": {"degree": 5, "interactions": True},
            "simulated_rows": 120_000,
        },
        {"algorithm": "gam", "parameters": {"knots": 50}, "simulated_rows": 1_000_000},
    ],
)
def test_a_job_that_needs_too_much_memory_fails_alone(admin_server, recipe):
    job = job_when(admin_server, start(admin_server, recipe), ended)
    assert "EVOCP_JOB_MEMORY_MIB" in job["error"]
    assert admin_server.predict(**PIDGEY).is_success


def test_a_job_past_its_time_limit_fails(store, tmp_path):
    with serving(tmp_path, store=store, admin_token=TOKEN, job_seconds=1) as server:
        assert "time limit of 1 s" in job_when(server, start(server, SLOW), ended)["error"]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_a_job_cut_off_by_a_restart_fails_while_another_workers_goes_on(store, tmp_path, stop):
    settings = {"store": store, "admin_token": TOKEN}
    with serving(tmp_path, **settings) as doomed, serving(tmp_path, **settings) as survivor:
        cut_off, spared = start(doomed, SLOW), start(survivor, SLOW)
        job_when(doomed, cut_off, fitting)
        (trainer,) = doomed.children("jobs.worker")
        doomed.process.send_signal(stop)
        wait_for(lambda: is_gone(trainer))
        with serving(tmp_path, **settings) as restarted:
            job = job_when(restarted, cut_off, ended)
            assert (job["status"], job["error"]) == (
                "failed",
                "The server stopped before the job ended.",
            )
            assert job_when(restarted, spared, fitting)["status"] == "running"


def test_a_killed_trainer_fails_its_job(admin_server):
    location = start(admin_server, SLOW)
    job_when(admin_server, location, fitting)
    os.kill(*admin_server.children("jobs.worker"), signal.SIGKILL)
    assert "ended unexpectedly" in job_when(admin_server, location, ended)["error"]


def test_a_read_only_store_is_served_and_a_write_is_a_409(store, tmp_path):
    (store / "gam").rename(tmp_path / "elsewhere")
    store.chmod(0o555)
    with serving(tmp_path, store=store, admin_token=TOKEN) as server:
        assert server.predict("svr", **PIDGEY).is_success
        assert_problem(server.predict("gam", **PIDGEY), 404, "unknown_model")
        for (method, path), body in zip(ADMIN_ROUTES, ({"version": 1}, None, QUICK), strict=False):
            assert_problem(
                server.client.request(method, path, json=body, headers=ADMIN),
                409,
                "read_only_store",
            )
    store.chmod(0o755)


def test_promotions_and_a_job_under_load_fail_no_request(store, rules, tmp_path):
    train(
        Recipe(algorithm="tree", parameters={"max_depth": 1}, simulated_rows=500),
        Registry(Store(store)),
    )
    pokemon = {"species": "Magikarp", "cp": 150}
    expected = {id: library.load(id, store=store).predict(**pokemon) for id in ("tree:1", "tree:2")}
    assert expected["tree:1"]["evolutions"] != expected["tree:2"]["evolutions"]
    latest, done = {}, threading.Event()

    def load(caller):
        with httpx.Client(base_url=server.url, timeout=60, trust_env=False) as client:
            for count in range(200_000):
                if done.is_set():
                    return count
                # Fresh connections now and then spread the callers over both workers.
                headers = {"Connection": "close"} if count % 10 == 0 else {}
                reply = client.post("/v1/predict?model=tree", json=pokemon, headers=headers).json()
                assert reply == expected[reply["model"]]
                latest[caller] = reply["model"]
        raise AssertionError("the load ended early")

    with (
        serving(tmp_path, store=store, admin_token=TOKEN, workers=2) as server,
        ThreadPoolExecutor(6) as pool,
    ):
        callers = [pool.submit(load, caller) for caller in range(6)]
        try:
            job = start(server, QUICK)
            for round in range(50):
                for live, response in (
                    (
                        2,
                        lambda: server.client.put(
                            "/v1/models/tree/live",
                            json={"version": 2, "force": True},
                            headers=ADMIN,
                        ),
                    ),
                    (1, lambda: server.client.post("/v1/models/tree/rollback", headers=ADMIN)),
                ):
                    assert response().json()["live"] == live
                    if round % 10 == 0:
                        wait_for(lambda live=live: list(latest.values()) == [f"tree:{live}"] * 6)
            assert job_when(server, job, ended)["status"] == "succeeded"
        finally:
            done.set()
        assert all(caller.result() > 20 for caller in callers)


def test_a_version_that_does_not_load_is_not_promoted(admin_server, store, rules):
    train(Recipe(algorithm="tree", simulated_rows=500), Registry(Store(store)))
    (store / "tree/2/weights.npz").write_bytes(b"")
    promote = {"json": {"version": 2}, "headers": ADMIN}
    assert_problem(
        admin_server.client.put("/v1/models/tree/live", **promote), 409, "conflict", "weights.npz"
    )
    assert_problem(admin_server.client.put("/v1/models/gam/live", **promote), 404, "unknown_model")
    assert admin_server.predict("tree", **PIDGEY).json()["model"] == "tree:1"
