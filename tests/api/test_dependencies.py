"""Ordinary FastAPI dependencies, given to `create_app`, on every kind of route."""

import gzip
import json
from typing import Annotated

import pytest
from fastapi import BackgroundTasks, Depends, HTTPException, Query, Request, Response
from fastapi.security import APIKeyQuery
from pydantic import BaseModel

from evocp.api.app import create_app
from evocp.api.dependencies import require_admin
from evocp.settings import Settings
from tests.support.commands import ADMIN, TOKEN
from tests.support.embedded import ask
from tests.support.http import PIDGEY, TENSORS, assert_problem

ROUTES = [
    ("GET", "/", b""),
    ("GET", "/metrics", b""),
    ("GET", "/health/ready", b""),
    ("GET", "/v1/models", b""),
    ("GET", "/v1/species/Eevee", b""),
    ("PUT", "/v1/models/svr/live", b'{"version":  1}'),
    ("POST", "/v1/outcomes", json.dumps({"outcomes": [PIDGEY | {"cp_new": 676}]}).encode()),
    ("POST", "/v1/predict", json.dumps(PIDGEY).encode()),
    ("POST", "/v1/predict/batch", json.dumps({"pokemon": [PIDGEY] * 3000}).encode()),
    ("POST", "/v1/predict/csv", b"species,cp\nPidgey,366\n"),
    ("POST", "/v2/models/formula/infer", json.dumps(TENSORS).encode()),
]
every_route = pytest.mark.parametrize("route", ROUTES, ids=[path for _, path, _ in ROUTES])
FORM = "application/x-www-form-urlencoded"  # What `curl -d` calls any body.


@pytest.fixture
def guarded(store):
    def app_with(dependency, **settings):
        settings = Settings(store=store, admin_token=TOKEN, access_log=False, **settings)
        return create_app(settings, dependencies=[Depends(dependency)])

    return app_with


def call(app, route, query="", **headers):
    method, path, body = route
    headers = ADMIN | {name.replace("_", "-"): value for name, value in headers.items()}
    return ask(app, method, path + query, content=body, headers=headers)


@every_route
@pytest.mark.parametrize("encoding", ["identity", "gzip"])
def test_a_signature_check_sees_the_request_as_it_was_sent(guarded, route, encoding):
    async def check(request: Request):
        seen.extend([await request.body(), request.headers["content-type"]])
        seen.append(b"".join([chunk async for chunk in request.stream()]))

    seen, sent = [], gzip.compress(route[2]) if encoding == "gzip" else route[2]
    reply = call(guarded(check), (*route[:2], sent), Content_Type=FORM, Content_Encoding=encoding)
    assert reply.status_code == 200, reply.text
    assert seen == [sent, FORM, sent]


def test_a_dependency_may_read_the_json(guarded):
    async def check(request: Request):
        if (await request.json())["species"] != "Pidgey":
            raise HTTPException(403)

    def status(body):
        return call(guarded(check), ("POST", "/v1/predict", body)).status_code

    bodies = [json.dumps(PIDGEY), '{"species": "Eevee", "cp": 500}', "{", ""]
    assert list(map(status, bodies)) == [200, 403, 400, 400]


@pytest.mark.parametrize("path", ["/v1/predict", "/v1/predict/csv", "/v1/models/svr/rollback"])
def test_a_body_that_a_dependency_reads_has_its_limit(guarded, path):
    async def check(request: Request):
        await request.body()

    reply = call(guarded(check, max_upload_bytes=1000), ("POST", path, b" " * 5_000_000))
    assert_problem(reply, 413, "too_large")


class Account(BaseModel):
    key: str


def as_scheme(key: Annotated[str, Depends(APIKeyQuery(name="key"))]):
    return key


def as_argument(key: str):
    return key


def as_list(keys: Annotated[list[str], Query(alias="key")]):
    return keys[0]


def as_model(account: Annotated[Account, Query()]):
    return account.key


def undeclared(request: Request):
    return request.query_params["key"]


def requiring_key(read):
    def check(key: Annotated[str, Depends(read)]):
        if key != "right":
            raise HTTPException(401)

    return check


@pytest.mark.parametrize("read", [as_scheme, as_argument, as_list, as_model, undeclared])
def test_a_key_may_come_in_the_query(guarded, read):
    app = guarded(requiring_key(read))
    assert {call(app, route, "?key=right").status_code for route in ROUTES} == {200}
    assert {call(app, route, "?key=wrong&colour=red").status_code for route in ROUTES} == {401}
    unknown = call(app, ("GET", "/v1/species", b""), "?key=right&colour=red")
    assert_problem(unknown, 422, "invalid_request", "'colour'")


def test_so_may_the_key_of_an_override(guarded):
    app = guarded(lambda: None)
    app.dependency_overrides[require_admin] = requiring_key(as_scheme)
    assert ask(app, "GET", "/v1/jobs?key=right").status_code == 200
    assert ask(app, "GET", "/v1/models?key=right").status_code == 422


@every_route
def test_a_dependency_may_set_headers_and_work_after_the_reply(guarded, route):
    def meter(response: Response, tasks: BackgroundTasks):
        response.headers["X-Calls-Left"] = "9"
        response.set_cookie("a", "1")
        response.set_cookie("b", "2")
        tasks.add_task(done.append, "task")
        yield
        done.append("exit")

    done = []
    reply = call(guarded(meter), route)
    assert reply.headers.get_list("x-calls-left") == ["9"]
    assert dict(reply.cookies) == {"a": "1", "b": "2"}
    assert sorted(done) == ["exit", "task"]
