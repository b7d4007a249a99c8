"""The app as someone else's building block: middleware, dependencies and mounts all apply."""

import gzip
import json
from typing import Annotated

import pytest
from fastapi import APIRouter, Depends, FastAPI, Header, HTTPException, Query, Request, Response

from evocp.api.app import create_app
from evocp.api.dependencies import ServiceDep, get_service, require_admin
from evocp.api.transport.fast_path import FastEndpoint
from evocp.api.transport.routing import StrictRoute
from evocp.inference.fields import Pokemon
from evocp.settings import Settings
from tests.support.embedded import ask
from tests.support.http import PIDGEY

TENSORS = {
    "inputs": [
        {"name": "species", "shape": [1], "datatype": "BYTES", "data": ["Pidgey"]},
        {"name": "cp", "shape": [1], "datatype": "INT64", "data": [366]},
    ]
}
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


def route_of(endpoint, path="/x", **declared):
    router = APIRouter(route_class=StrictRoute)
    router.post(path, **declared)(endpoint)
    return router.routes[0]


def test_the_fast_path_holds_parameters_to_their_types_and_constraints():
    async def endpoint(
        service: ServiceDep, request: Request, body: Pokemon, most: Annotated[int, Query(le=5)] = 1
    ) -> Response: ...

    fast = FastEndpoint(route_of(endpoint))
    queries = (b"", b"most=5", b"most=6", b"most=x", b"least=1", b"most=1&most=2")
    assert [fast.arguments("/x", query) for query in queries] == [
        {"most": 1},
        {"most": 5},
        *[None] * 4,
    ]


def test_the_fast_path_refuses_what_it_cannot_honour():
    async def plain(service: ServiceDep, request: Request, body: Pokemon) -> Response: ...
    async def depending(
        service: ServiceDep, request: Request, body: Pokemon, user: Annotated[str, Depends(deny)]
    ) -> Response: ...
    async def headed(
        service: ServiceDep, request: Request, body: Pokemon, key: Annotated[str, Header()]
    ) -> Response: ...
    async def modelled(service: ServiceDep, request: Request, body: Pokemon) -> Pokemon: ...
    def blocking(service: ServiceDep, request: Request, body: Pokemon) -> Response: ...

    for route, cause in (
        (route_of(plain, dependencies=[Depends(deny)]), "dependencies"),
        (route_of(plain, max_body_size=10), "max_body_size"),
        (route_of(depending), "`user`"),
        (route_of(headed), "`key`"),
        (route_of(modelled), "not a Response"),
        (route_of(blocking), "not async"),
    ):
        with pytest.raises(TypeError, match=cause):
            FastEndpoint(route)
