"""HTTP as it comes off the wire: stalled, slow, chunked, pipelined and malformed."""

import json
import select
import socket
import time
from contextlib import suppress

import pytest

from tests.support.callers import Caller, head
from tests.support.commands import serving
from tests.support.http import PIDGEY

STALL_SECONDS = 1
CSV, SINGLE = "/v1/predict/csv", "/v1/predict"
BODY = json.dumps(PIDGEY).encode()
REQUEST = head(SINGLE, len(BODY)) + BODY
EEVEES = b"species,cp,note\n" + b"Eevee,366,%s\n" % (b"x" * 1000) * 2000  # Its result is 17 MB.


@pytest.fixture(scope="module")
def server(starters, tmp_path_factory):
    folder = tmp_path_factory.mktemp("connections")
    with serving(folder, store=starters, stall_seconds=STALL_SECONDS) as running:
        yield running
    assert '"level":"error"' not in running.log.read_text()


@pytest.fixture
def caller(server):
    with Caller(server) as connected:
        yield connected


@pytest.mark.parametrize(
    "sent",
    [b"", REQUEST[:30], REQUEST[:-1], head(CSV, 2**20) + b"species", head(CSV, None) + b"9\r\nspe"],
    ids=["nothing", "headers", "body", "upload", "chunk"],
)
def test_a_request_that_stops_half_way_is_closed(caller, sent):
    caller.sendall(sent)
    assert caller.rest() == b""


def test_so_is_a_later_request_on_the_same_connection(caller):
    caller.sendall(REQUEST)
    assert caller.reply().is_success
    caller.sendall(REQUEST[:30])
    assert caller.rest() == b""


@pytest.mark.parametrize("start", [b"GET / HTTP/1.1\r\nCookie: ", head(CSV, 2**20)], ids=range(2))
def test_a_trickle_does_not_keep_a_request_alive(caller, start):
    caller.sendall(start)
    for _ in range(600):
        if is_closed := select.select([caller], [], [], 0.1)[0]:
            break
        with suppress(ConnectionError):
            caller.sendall(b"x")
    assert is_closed
    assert caller.rest() == b""


def test_a_client_that_does_not_read_its_result_is_closed(server, caller):
    caller.post(CSV, EEVEES, X_Request_ID="unread")
    server.logged("unread")
    assert 0 < len(caller.rest()) < 8 * len(EEVEES)


def test_a_slow_upload_and_a_slow_reader_are_served(caller):
    caller.sendall(head(CSV, len(EEVEES), Connection="close"))
    for start in range(0, len(EEVEES), 2**16):
        caller.sendall(EEVEES[start : start + 2**16])
        time.sleep(STALL_SECONDS / 16)
    lines = 0
    with caller.makefile("rb") as reply:
        while data := reply.read(2**19):
            lines += data.count(b"Eevee,366")
            time.sleep(STALL_SECONDS / 16)
    assert lines == 8 * 2000


def test_a_phones_upload_is_served(caller):
    """40 KB within each stall limit, which is 4 KB a second by default."""
    body = b"species,cp\n" + b"Pidgey,366\n" * 12_000
    caller.sendall(head(CSV, len(body)))
    for start in range(0, len(body), 4000):
        caller.sendall(body[start : start + 4000])
        time.sleep(STALL_SECONDS / 10)
    assert caller.reply().headers["x-rows"] == "12000"


def test_a_reader_is_served_while_only_the_systems_buffer_drains(caller):
    """The system takes megabytes at once, and asks for more only when much of that has gone."""
    caller.post(CSV, EEVEES, Connection="close")
    received = bytearray()
    for _ in range(48):
        received += caller.recv(2**15, socket.MSG_WAITALL)
        time.sleep(STALL_SECONDS / 16)
    assert (received + caller.rest()).count(b"Eevee,366") == 8 * 2000


def test_an_idle_connection_outlasts_the_stall_limit_and_uvicorns_five_seconds(caller):
    caller.sendall(REQUEST)
    assert caller.reply().is_success
    assert not select.select([caller], [], [], 5.5)[0]
    caller.sendall(REQUEST)
    assert caller.reply().is_success


def test_how_long_it_lasts_is_a_setting(starters, tmp_path):
    with serving(tmp_path, store=starters, keep_alive_seconds=1) as server, Caller(server) as idle:
        idle.sendall(REQUEST)
        assert idle.rest().startswith(b"HTTP/1.1 200")


def test_an_offer_of_http2_is_declined_and_its_body_is_kept(server, caller):
    offer = {
        "Connection": "Upgrade, HTTP2-Settings",
        "Upgrade": "h2c",
        "HTTP2_Settings": "AAEAAEAA",
    }
    for number in range(2):
        caller.post(SINGLE, BODY, X_Request_ID=f"offer-{number}", **offer)
        assert "Pidgeotto" in caller.reply().text
    server.logged("offer-1")
    assert "upgrade" not in server.log.read_text().lower()


def test_a_chunked_request_may_come_a_byte_at_a_time(caller):
    chunks = b"".join(b"1;note=x\r\n%c\r\n" % byte for byte in BODY) + b"0\r\nX-Sum: x\r\n\r\n"
    for byte in head(SINGLE, None) + chunks:
        caller.sendall(bytes([byte]))
    assert "Pidgeotto" in caller.reply().text


def test_pipelined_requests_are_each_answered(caller):
    caller.sendall(REQUEST * 20 + head(SINGLE, len(BODY), Connection="close") + BODY)
    assert caller.rest().count(b"Pidgeotto") == 21


def test_a_connection_is_good_for_another_request_after_an_early_refusal(caller):
    caller.sendall(head(SINGLE, 5_000_000))
    assert caller.reply().status_code == 413
    caller.sendall(b" " * 5_000_000)
    assert not select.select([caller], [], [], 2 * STALL_SECONDS)[0]
    caller.sendall(REQUEST)
    assert caller.reply().is_success


@pytest.mark.parametrize(
    "sent",
    [
        head(SINGLE, 0, Cookie="x" * 20_000),
        head(SINGLE, "many"),
        head(SINGLE, 10**30),
        head(SINGLE, None, Content_Length=5),
        head(SINGLE, None) + b"zz\r\n",
    ],
    ids=["long header", "no length", "vast length", "two framings", "bad chunk"],
)
def test_a_malformed_request_is_a_400(caller, sent):
    caller.sendall(sent)
    assert caller.rest().startswith(b"HTTP/1.1 400")
