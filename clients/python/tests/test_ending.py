import signal

import pytest

import belfry
from conftest import PATIENCE

CLEAN = {"clean": True}


@pytest.mark.parametrize(
    ("body", "status", "outcome"),
    [
        ("pass", 0, CLEAN),
        ("sys.exit()", 0, {"clean": True, "exitStatus": 0}),
        ("sys.exit(0)", 0, {"clean": True, "exitStatus": 0}),
        ("sys.exit(3)", 3, {"clean": False, "exitStatus": 3}),
        ("sys.exit(143)", 143, {"clean": False, "exitStatus": 143}),
        ("sys.exit('secret')", 1, {"clean": False, "exitStatus": 1}),
        ("raise KeyError('secret')", 1, {"clean": False, "reason": "uncaught KeyError"}),
        ("member.leave(); 1 / 0", 1, CLEAN),
    ],
)
def test_the_end_of_the_block_decides(server, python, body, status, outcome):
    assert python(f"with belfry.Member('g') as member: {body}").wait(PATIENCE) == status
    assert server.outcomes() == [outcome]


def test_a_member_that_is_never_ended_dies_with_its_process(server, python):
    assert python("belfry.Member('g').start()").wait(PATIENCE) == 0
    assert server.outcomes() == [{"clean": False, "reason": "exited without leave()"}]


WORK = """
def work():
    print()
    while not stop:
        time.sleep(0.01)
stop = []
"""
STOPS = {
    "by default": (signal.SIGTERM, -15, "with belfry.Member('g'): work()"),
    "by Ctrl-C": (signal.SIGINT, -2, "with belfry.Member('g'): work()"),
    "by Ctrl-C with no block": (signal.SIGINT, -2, "belfry.Member('g').start(); work()"),
    "by Ctrl-C that is caught": (
        signal.SIGINT,
        1,
        "with belfry.Member('g'):\n try: work()\n except KeyboardInterrupt: sys.exit(1)",
    ),
    "by an earlier handler": (
        signal.SIGTERM,
        143,
        "signal.signal(15, lambda *_: stop.append(1))\n"
        "with belfry.Member('g'): work(); sys.exit(143)",
    ),
    "by a later handler": (
        signal.SIGTERM,
        7,
        "with belfry.Member('g'): signal.signal(15, lambda *_: sys.exit(7)); work()",
    ),
    "by a later handler that chains": (
        signal.SIGTERM,
        0,
        "with belfry.Member('g'):\n"
        " old = signal.signal(15, lambda *a: stop.append(callable(old) and old(*a))); work()",
    ),
    "under gevent": (
        signal.SIGTERM,
        -15,
        "import gevent.monkey; gevent.monkey.patch_all()\n"
        "with belfry.Member('g'): gevent.spawn_later(0.1, print); time.sleep(90)",
    ),
    "in an asyncio task": (
        signal.SIGINT,
        -2,
        "import asyncio\n"
        "async def main():\n"
        " with belfry.Member('g'):\n"
        "  asyncio.get_running_loop().call_later(0.01, print)\n"
        "  while True: await asyncio.sleep(0.5)\n"
        "asyncio.run(main())",
    ),
}


@pytest.mark.parametrize(("number", "status", "source"), STOPS.values(), ids=STOPS)
def test_a_stop_is_clean_and_keeps_the_host_s_status(server, python, number, status, source):
    worker = python(WORK + source)
    worker.stdout.readline()
    worker.send_signal(number)
    assert worker.wait(PATIENCE) == status
    assert server.outcomes() == [CLEAN]


def test_sigterm_ends_every_member(server, python):
    worker = python("with belfry.Member('a'), belfry.Member('b'): signal.raise_signal(15)")
    assert worker.wait(PATIENCE) == -15
    assert server.outcomes() == [CLEAN, CLEAN]


@pytest.mark.parametrize("handler", ["signal.SIG_IGN", "lambda *_: None"])
def test_a_worker_that_outlives_sigterm_is_still_watched(server, python, handler):
    source = f"signal.signal(15, {handler})\nwith belfry.Member('g'): signal.raise_signal(15); 1/0"
    assert python(source).wait(PATIENCE) == 1
    assert server.outcomes() == [{"clean": False, "reason": "uncaught ZeroDivisionError"}]


def test_a_member_on_another_thread_reports(server, python):
    worker = python("""
        import threading
        def work():
            with belfry.Member("g"): pass
        threading.Thread(target=work).start()
        """)
    assert worker.wait(PATIENCE) == 0
    assert server.outcomes() == [CLEAN]


def test_the_host_gets_its_handlers_and_mask_back(server):
    def signal_state():
        return [*map(signal.getsignal, (2, 15)), signal.pthread_sigmask(signal.SIG_BLOCK, [])]

    before = signal_state()
    with belfry.Member("g"):
        pass
    assert signal_state() == before
