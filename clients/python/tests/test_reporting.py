import os
import socket
from datetime import timedelta

import pytest

import belfry
from conftest import until


def test_a_heartbeat_says_who_runs_where(server):
    with belfry.Member("爬虫", name="北京\udcff", stall_after=600):
        beat = until(lambda: server.heartbeats)[0]
    origin = {name: beat[name] for name in ("process", "started")}
    origin.update(group="爬虫", member="北京?", host=socket.gethostname(), pid=os.getpid())
    assert beat == {**origin, "timeout": "60000ms", "stallAfterMs": 600_000}
    assert server.farewells[0].items() >= {**origin, "clean": True}.items()


def test_problems_are_stated_and_withdrawn(server):
    with belfry.Member("g") as member:
        member.problem(7, "x" * 1000)
        problems = server.next_heartbeat(lambda beat: "problems" in beat)["problems"]
        assert problems == [{"key": "7", "summary": "x" * 400}]
        member.solved("7")
        member.solved("unknown")
        server.next_heartbeat(lambda beat: "problems" not in beat)


def test_the_oldest_hundred_problems_are_kept(server, caplog):
    member = belfry.Member("g")
    for number in range(150):
        member.problem(str(number), "")
    with member:
        problems = until(lambda: server.heartbeats)[0]["problems"]
    assert [problem["summary"] for problem in problems] == [str(n) for n in range(100)]
    assert len(caplog.records) == 1


def test_a_stall_keeps_its_time_until_there_is_progress(server):
    def resumed():
        member.progress()
        return "stalledSince" not in server.heartbeats[-1]

    with belfry.Member("g", stall_after=0.1, timeout=2) as member:
        stalled = server.next_heartbeat(lambda beat: "stalledSince" in beat)
        assert server.next_heartbeat() == stalled
        until(resumed)


@pytest.mark.parametrize(
    ("written", "sent", "logged"),
    [
        (90, "90000ms", False),
        (timedelta(minutes=2), "120000ms", False),
        ("\ufeff1.5 M\r\n", "90000ms", False),
        (1, "2000ms", True),
        ("soon", "60000ms", True),
        (float("nan"), "60000ms", True),
    ],
)
def test_times_are_read_as_people_write_them(server, caplog, written, sent, logged):
    with belfry.Member("g", timeout=written):
        assert until(lambda: server.heartbeats)[0]["timeout"] == sent
    assert ("BELFRY_TIMEOUT" in caplog.text) == logged


def test_an_outage_is_logged_once_and_its_problems_arrive_later(server, caplog):
    server.answer(503, '{"detail":"ZooKeeper is away."}')
    with belfry.Member("g") as member:
        member.problem("proxy", "Empty")
        until(lambda: len(server.paths) >= 2)
        server.raw_reply = None
        assert until(lambda: server.heartbeats)[0]["problems"][0]["key"] == "proxy"
    assert len(caplog.messages) == 1
    assert "answered 503. ZooKeeper is away" in caplog.text


def test_a_farewell_is_retried_after_the_wait_for_it_has_ended(server, caplog):
    server.answer(409)
    with belfry.Member("g", linger=0) as member:
        member.fail("no disk")
    assert "has not taken the farewell" in caplog.text
    until(lambda: "/v1/farewells" in server.paths)
    server.raw_reply = None
    assert until(server.outcomes) == [{"clean": False, "reason": "no disk"}]
    assert server.farewells[0]["ageMs"] > 0


def test_a_server_that_never_answers_does_not_hold_the_worker(server, python):
    server.raw_reply = b""
    worker = python("""
        with belfry.Member("g", linger=0.1) as member:
            input()
            member.progress()
            member.problem("a", "b")
        """)
    until(lambda: server.paths)
    worker.communicate("\n", timeout=30)
    assert worker.returncode == 0


def test_a_request_that_hangs_is_given_up_and_repeated(server):
    server.raw_reply = b""
    with belfry.Member("g", timeout=2):
        until(lambda: server.paths)
        server.raw_reply = None
        assert until(lambda: server.heartbeats)


def test_a_member_that_is_used_again_is_a_new_process(server):
    member = belfry.Member("g", "a")
    for _ in range(2):
        with member:
            pass
    assert server.outcomes() == [{"clean": True}] * 2
