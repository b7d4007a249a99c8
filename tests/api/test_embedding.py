"""The app as someone else's building block: middleware, dependencies and mounts all apply."""

import asyncio
import gzip
import json
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from fastapi import Depends, FastAPI, HTTPException, Response

from evocp.api.app import create_app
from evocp.api.dependencies import get_service, require_admin
from evocp.settings import Settings
from tests.support.embedded import ask
from tests.support.http import PIDGEY, TENSORS

REQUESTS = [
    ("GET", "/v1/models", None),
    ("POST", "/v1/predict", PIDGEY),
    ("POST", "/v1/predict/batch", {"pokemon": [PIDGEY]}),
    ("POST", "/v2/models/formula/infer", TENSORS),
]
LARGE = ("/v1/predict/batch", {"pokemon": [PIDGEY] * 3000})


@pytest.fixture
def app(monkeypatch, store):
    monkeypatch.setenv("EVOCP_STORE", str(store))
    monkeypatch.setenv("EVOCP_ACCESS_LOG", "false")
    return create_app()


def statuses(app, prefix=""):
    return {ask(app, how, prefix + path, json=body).status_code for how, path, body in REQUESTS}


def deny():
    raise HTTPException(401)


def test_added_middleware_sees_every_route(app):
    @app.middleware("http")
    async def deny_all(request, call_next):
        return Response(status_code=401)

    assert statuses(app) == {401}


def test_added_middleware_may_read_the_body_and_pass_on_a_large_reply(app):
    plain = ask(app, "POST", LARGE[0], json=LARGE[1])
    wrapped = create_app()

    @wrapped.middleware("http")
    async def audit(request, call_next):
        await request.body()
        return await call_next(request)

    assert ask(wrapped, "POST", LARGE[0], json=LARGE[1]).json() == plain.json()


def test_a_dependency_added_to_the_whole_app_guards_every_route(store):
    assert statuses(create_app(Settings(store=store), dependencies=[Depends(deny)])) == {401}


def test_overriding_a_dependency_reaches_every_route(app):
    assert statuses(app) == {200}
    app.dependency_overrides[get_service] = deny
    assert statuses(app) == {401}


def test_the_admin_check_is_a_dependency_like_any_other(app):
    assert ask(app, "GET", "/v1/jobs/1").status_code == 403
    app.dependency_overrides[require_admin] = lambda: None
    assert ask(app, "GET", "/v1/jobs/1").json()["code"] == "unknown_job"


def test_it_can_be_mounted(app):
    outer = FastAPI()
    outer.mount("/evocp", app)
    assert statuses(outer, "/evocp") == {200}


@pytest.mark.parametrize(
    "body",
    [
        '{"species": "Pidgey", "cp": 366}',
        '{"species": "Pidgy", "cp": 366}',
        '{"species": "Pidgey", "cp": "366", "colour": 1}',
        '{"species": "Pidgey", "cp": NaN}',
        "[]",
        "{",
        "",
        " " * 5_000_000,
    ],
    ids=range(8),
)
def test_the_fast_path_and_the_ordinary_route_answer_alike(app, body):
    fast = ask(app, "POST", "/v1/predict?stages=all", content=body)
    app.dependency_overrides[require_admin] = deny  # Any override turns the fast path off.
    ordinary = ask(app, "POST", "/v1/predict?stages=all", content=body)
    assert (fast.status_code, fast.content) == (ordinary.status_code, ordinary.content)


@pytest.mark.parametrize("encoding", ["gzip", "identity", "br"])
@pytest.mark.parametrize(
    ("path", "body"), [*(request[1:] for request in REQUESTS[1:]), LARGE], ids=range(4)
)
def test_they_answer_alike_whatever_the_size_and_encoding(app, path, body, encoding):
    def answer():
        content, headers = gzip.compress(json.dumps(body).encode()), {"Content-Encoding": encoding}
        reply = ask(app, "POST", path, content=content, headers=headers | {"X-Request-ID": "1"})
        return reply.status_code, reply.headers, reply.content

    fast = answer()
    app.dependency_overrides[require_admin] = deny
    assert fast == answer()
    assert fast[0] == {"gzip": 200, "identity": 400, "br": 415}[encoding]


@pytest.mark.parametrize(
    ("query", "status"),
    [
        ("model=svr&stages=all", 200),
        ("model=&leagues=1", 200),
        ("model=%73vr", 200),
        ("model=nope", 404),
        ("stages=most", 422),
        ("leagues=2", 422),
        ("colour=red", 422),
        ("model=svr&model=gam", 422),
    ],
)
def test_they_answer_alike_whatever_the_query(app, query, status):
    fast = ask(app, "POST", f"/v1/predict?{query}", json=PIDGEY)
    app.dependency_overrides[require_admin] = deny
    ordinary = ask(app, "POST", f"/v1/predict?{query}", json=PIDGEY)
    assert fast.status_code == ordinary.status_code == status
    assert fast.content == ordinary.content


def test_a_refusal_of_requests_that_arrive_together_reaches_each_and_no_other(app):
    async def statuses_together():
        transport = httpx.ASGITransport(app)
        async with httpx.AsyncClient(transport=transport, base_url="http://app") as client:
            paths = ["/v1/predict?model=svr&leagues=true", "/v1/predict?model=svr"] * 5
            replies = await asyncio.gather(*(client.post(path, json=PIDGEY) for path in paths))
            return [reply.status_code for reply in replies]

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(asyncio.run, statuses_together()).result() == [422, 200] * 5
