import pytest

from conftest import PATIENCE, until


@pytest.mark.parametrize(
    "child", ["sys.exit(0)", "1 / 0", "signal.raise_signal(15)", "os.setsid(); member.leave()"]
)
def test_a_child_says_no_farewell_for_its_parent(server, python, child):
    parent = python(f"""
        with belfry.Member("g") as member:
            if os.fork() == 0:
                {child}; sys.exit()
            os.wait()
            member.problem("after", "the fork")
            input()
            sys.exit(3)
        """)
    until(lambda: any("problems" in beat for beat in server.heartbeats))
    assert not server.farewells
    parent.communicate("\n", timeout=PATIENCE)
    assert server.outcomes() == [{"clean": False, "exitStatus": 3}]
    assert {beat["pid"] for beat in server.heartbeats} == {parent.pid}


def test_children_are_members_of_their_own_and_can_be_terminated_at_once(server, python):
    parent = python("""
        import multiprocessing
        def work():
            with belfry.Member("children"):
                member.problem("from", "a child")
        fork = multiprocessing.get_context("fork")
        with belfry.Member("parents") as member:
            for _ in range(10):
                idle, busy = fork.Process(target=time.sleep, args=[90]), fork.Process(target=work)
                idle.start(); idle.terminate(); busy.start()
                idle.join(); busy.join()
                assert (idle.exitcode, busy.exitcode) == (-15, 0)
        """)
    assert parent.wait(PATIENCE) == 0
    assert server.outcomes() == [{"clean": True}] * 11
    assert len({farewell["member"] for farewell in server.farewells}) == 11


def test_a_child_s_progress_counts_for_its_parent(server, python):
    parent = python("""
        import select
        with belfry.Member("g", stall_after=0.1) as member:
            input()
            if os.fork() == 0:
                while not select.select([0], [], [], 0.01)[0]:
                    member.progress()
                os._exit(0)
            os.wait()
        """)
    until(lambda: server.heartbeats and "stalledSince" in server.heartbeats[-1])
    print(file=parent.stdin, flush=True)
    until(lambda: "stalledSince" not in server.heartbeats[-1])
    parent.communicate(timeout=PATIENCE)
    assert parent.returncode == 0


@pytest.mark.parametrize(
    ("parent_exit", "parent_outcomes"),
    [("os._exit(0)", []), ("sys.exit(0)", [{"clean": True, "exitStatus": 0}])],
)
def test_a_daemon_takes_the_member_over(server, python, parent_exit, parent_outcomes):
    parent = python(f"""
        with belfry.Member("g", "daemon") as member:
            input()
            if os.fork(): {parent_exit}
            os.setsid()
            if os.fork(): {parent_exit}
            input()
            member.progress()
            input()
            1 / 0
        """)
    first = until(lambda: server.heartbeats)[0]
    print(file=parent.stdin, flush=True)
    assert parent.wait(PATIENCE) == 0
    print(file=parent.stdin, flush=True)
    until(lambda: server.heartbeats[-1]["pid"] != parent.pid)
    parent.communicate("\n", timeout=PATIENCE)
    death = {"clean": False, "reason": "uncaught ZeroDivisionError"}
    assert server.outcomes() == [*parent_outcomes, death]
    assert first["process"] == server.farewells[0]["process"]
