"""Many valid requests at once, and clients that leave. Latency is measured in the benchmark."""

import asyncio
import gzip
import json
import resource
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import httpx
import pytest

import evocp
from evocp.api.app import create_app
from evocp.settings import Settings
from tests.support.callers import Caller, head
from tests.support.commands import ADMIN, TOKEN, serving, wait_for
from tests.support.http import PIDGEY, assert_problem

MOST_MIB = 700
CSV, BATCH, INFER = "/v1/predict/csv", "/v1/predict/batch", "/v2/models/svr/infer"
SMALL_FILE = b"species,cp\nPidgey,366\n"


def box(species, rows, note):
    return b"species,cp,note\n" + b"%s,366,%s\n" % (species, b"x" * note) * rows


def batch(rows, **pokemon):
    return json.dumps({"pokemon": [pokemon or PIDGEY] * rows}).encode()


@pytest.fixture(scope="module")
def upload():
    return box(b"Pidgey", 30_000, 988)  # 30 MB.


@pytest.fixture
def server(starters, tmp_path):
    """One for each test, so that its peak memory is that test's doing."""
    with serving(tmp_path, store=starters, admin_token=TOKEN, stall_seconds=60) as running:
        yield running
        assert running.predict(**PIDGEY).is_success
    assert '"level":"error"' not in running.log.read_text()


@pytest.fixture
def call(server):
    """Opens a connection, which stays open until the test closes it or ends."""
    with ExitStack() as stack:
        yield lambda: stack.enter_context(Caller(server))


def post_together(call, count, path, body, **headers):
    """The callers, once each has its status. None has read its reply."""

    def post(caller):
        caller.post(path, body, **headers)
        return caller.status()

    callers = [call() for _ in range(count)]
    with ThreadPoolExecutor(count) as pool:
        assert set(pool.map(post, callers)) == {200, 503}
    return callers


def assert_overloaded(response):
    assert_problem(response, 503, "overloaded")
    assert int(response.headers["retry-after"]) > 0


def assert_each_answered_or_refused(callers, is_whole):
    for reply in map(Caller.reply, callers):
        if reply.is_success:
            assert is_whole(reply)
        else:
            assert_overloaded(reply)


@pytest.mark.parametrize("encoding", ["identity", "gzip"])
def test_thirty_uploads_at_once(server, call, upload, encoding):
    body = gzip.compress(upload, 1) if encoding == "gzip" else upload
    callers = post_together(call, 30, CSV, body, Content_Encoding=encoding)
    assert_each_answered_or_refused(callers, lambda reply: reply.headers["x-rows"] == "30000")
    assert server.memory() < MOST_MIB


@pytest.mark.parametrize(
    "wide",
    [
        lambda: box(b"Eevee", 2_000, 15_000),
        lambda: b"species,cp%s\n" % (b",x" * 990) + b"Eevee,366%s\n" % (b",yz" * 990) * 8_000,
    ],
    ids=["long cells", "many cells"],
)
def test_a_file_of_wide_rows(server, wide):
    assert server.client.post(CSV, content=wide(), timeout=90).headers["x-rows-failed"] == "0"
    assert server.memory() < MOST_MIB


def test_130_full_batches_at_once(server, call):
    callers = post_together(call, 130, BATCH, batch(10_000))
    assert_each_answered_or_refused(callers, lambda reply: len(reply.json()["results"]) == 10_000)
    assert server.memory() < MOST_MIB / 2


def test_shortlists_that_are_not_read_count_against_the_budget(starters, tmp_path):
    path, eevees = f"{CSV}?shortlist=great", box(b"Eevee", 4_000, 0)  # 15 MB as a result.
    with serving(tmp_path, store=starters, max_held_bytes=2**24) as server, ExitStack() as stack:
        post_together(
            lambda: stack.enter_context(Caller(server)), 3, path, eevees, Accept="application/json"
        )
        magikarp = {"species": "Magikarp", "cp": 10}
        assert_overloaded(server.client.post("/v1/candidates?limit=9999", json=magikarp))
        assert_overloaded(server.client.get("/v1/species/Mew/ranks?limit=4096"))
        assert server.client.get("/v1/species/Mew/ranks").is_success


def test_results_that_are_not_read_count_until_their_clients_leave(server, call):
    eevees = box(b"Eevee", 10_000, 988)  # 10 MB, and eight times that as a result.
    callers = post_together(call, 9, CSV, eevees)
    assert server.memory() < MOST_MIB
    for caller in callers:
        caller.close()
    wait_for(lambda: server.client.post(CSV, content=eevees).is_success)


@pytest.mark.parametrize(
    ("path", "body", "headers"),
    [
        (CSV, box(b"Eevee", 10_000, 0), {"Accept": "application/json"}),
        (BATCH, batch(10_000, species="Eevee", cp=366), {}),
    ],
    ids=["file", "batch"],
)
def test_an_unread_json_result_counts_too(starters, tmp_path, path, body, headers):
    with serving(tmp_path, store=starters, max_held_bytes=2**20, stall_seconds=60) as server:
        with Caller(server) as idle:
            idle.post(path, body, **headers)
            assert idle.status() == 200  # Alone, it may pass the budget.
            assert_overloaded(server.client.post(path, content=body, headers=headers))
            assert server.client.post(CSV, content=SMALL_FILE).is_success
            assert len(idle.reply().json()["results"]) == 10_000
        assert server.client.post(path, content=body, headers=headers).is_success


def test_uploads_past_the_budget_are_refused_unread_and_crowd_out_nothing_else(server, call):
    first, second, third = call(), call(), call()
    assert [caller.offer(CSV, 32 * 2**20) for caller in (first, second, third)] == [1, 1, 0]
    assert_overloaded(third.reply())
    assert_overloaded(server.client.post(CSV, content=iter([box(b"Pidgey", 1000, 100)])))
    assert server.client.post(CSV, content=SMALL_FILE).is_success
    assert server.client.post(BATCH, content=batch(10_000)).is_success
    first.close()
    wait_for(lambda: call().offer(CSV, 32 * 2**20))


def test_json_bodies_past_the_budget_are_refused_on_every_route(server, call):
    assert call().offer(BATCH, 4 * 2**20)
    large = batch(1000)
    assert_overloaded(server.client.post(BATCH, content=large))
    assert_overloaded(server.client.post("/v1/jobs", content=large, headers=ADMIN))
    packed = {"content": gzip.compress(large), "headers": {"Content-Encoding": "gzip"}}
    assert_overloaded(server.client.post(BATCH, **packed))
    tensors = server.client.post(INFER, content=large)
    assert (tensors.status_code, tensors.headers["retry-after"]) == (503, "2")
    assert "busy" in tensors.json()["error"]
    assert server.client.post("/v1/predict", content=iter([json.dumps(PIDGEY).encode()])).is_success
    assert server.client.get("/health/ready").is_success
    assert len(server.results([PIDGEY] * 10)) == 10


def test_refused_and_cut_off_bodies_leave_nothing_behind(server, call, upload):
    def fail_in_every_way():
        with Caller(server) as cut_off:
            cut_off.sendall(head(CSV, len(upload) + 1) + upload)
        long_name = b'{"name": "%s"}' % (b"x" * 4_000_000)
        for path, content, status in (
            (CSV, upload.replace(b"species", b"nothing"), 422),
            (CSV, iter([upload, upload]), 413),
            (BATCH, long_name, 422),
            (f"{BATCH}?stages=most", long_name, 422),
            ("/v1/jobs", long_name, 422),
            ("/v1/jobs", long_name[:-1], 400),
        ):
            assert server.client.post(path, content=content, headers=ADMIN).status_code == status
        assert server.client.post("/v1/jobs", content=long_name).status_code == 401
        return server.memory("VmRSS")

    sizes = [fail_in_every_way() for _ in range(12)]
    assert min(sizes[-3:]) - max(sizes[:3]) < 16


@pytest.mark.parametrize(
    ("path", "body"),
    [(CSV, box(b"Eevee", 200_000, 0)), (BATCH, batch(10_000, species="Magikarp", cp=10))],
    ids=["file", "batch"],
)
def test_work_stops_for_clients_that_hang_up(server, path, body):
    for number in range(5):
        with Caller(server) as caller:
            caller.post(path, body, X_Request_ID=number)
    assert [server.logged(number)["status"] for number in range(5)] == [499] * 5
    assert server.samples().get(("evocp_rows_total", "formula", "1"), 0) < 25_000
    assert server.client.post(CSV, content=SMALL_FILE).is_success


def test_a_batch_in_blocks_is_answered_as_a_whole_one_is(server):
    names = ["Eevee", "Pidgy", "Tauros", "[", "Pidgey"]
    pokemon = [{"species": names[n % 5], "cp": 10 + n % 900} for n in range(2049)]
    reply = server.client.post(BATCH, json={"pokemon": pokemon})
    assert reply.json() == evocp.load("formula").predict_batch(pokemon)


def test_a_single_prediction_does_not_wait_for_a_batch_of_errors_to_be_worded(starters):
    async def replies_in_order():
        transport = httpx.ASGITransport(create_app(Settings(store=starters, access_log=False)))
        async with httpx.AsyncClient(transport=transport, base_url="http://app") as client:
            errors = client.post(f"{BATCH}?model=svr", content=batch(1000, **PIDGEY | {"hp": 60}))
            errors = asyncio.create_task(errors)
            for _ in range(50):  # Turns of the event loop: ample for the batch to be under way.
                await asyncio.sleep(0)
            single = await client.post("/v1/predict", json=PIDGEY)
            return single.is_success, errors.done(), (await errors).text.count("HP 60")

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(asyncio.run, replies_in_order()).result() == (True, False, 1000)


@contextmanager
def out_of_descriptors(server):
    """The server keeps the connections that it has, and can open nothing more."""
    if not hasattr(resource, "prlimit"):
        pytest.skip("another process's limits can be set only on Linux")
    limits = resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (3, limits[1]))
    try:
        yield
    finally:
        resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, limits)


def test_out_of_file_descriptors_a_loaded_model_answers_and_the_rest_is_a_503(server):
    loaded = ["formula", "svr", "tree:1"]
    answers = [server.predict(model, **PIDGEY).json() for model in loaded]
    with out_of_descriptors(server):
        time.sleep(0.6)  # After which the server looks at the store again.
        assert [server.predict(model, **PIDGEY).json() for model in loaded] == answers
        assert server.client.get("/health/ready").is_success
        assert_overloaded(server.predict("gam", **PIDGEY))
        for path in ("/", "/v1/models", "/v1/models/svr/versions/1", "/v1/jobs"):
            assert_overloaded(server.client.get(path, headers=ADMIN))
        assert_overloaded(server.client.post("/v1/jobs", json={"algorithm": "gam"}, headers=ADMIN))
    assert server.predict("gam", **PIDGEY).is_success
