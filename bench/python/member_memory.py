"""Prints, as its last line, the KiB of resident memory that a running Member adds to a worker.

It reports to BELFRY_URL with BELFRY_MEMBER_KEY. The worker is the worst case: it has imported
nothing, so every module of the standard library that the package needs is counted.
"""

import os
import sys
import time


def resident_kib() -> int:
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmRSS:"))


def main() -> None:
    folder = os.path.join(os.path.dirname(__file__), "..", "..", "clients", "python")
    # Compile the package in another process first, as pip does when it installs one.
    compile_all = [sys.executable, "-m", "compileall", "-q", os.path.join(folder, "belfry")]
    os.spawnv(os.P_WAIT, sys.executable, compile_all)
    sys.path.insert(0, folder)
    before = resident_kib()
    import logging

    import belfry

    class Failures(logging.Filter):
        count = 0

        def filter(self, record: logging.LogRecord) -> bool:
            self.count += record.levelno >= logging.WARNING
            return True

    failures = Failures()
    logging.getLogger("belfry").addFilter(failures)
    # Long enough for three heartbeats.
    with belfry.Member("bench-python", name="memory", stall_after=600, timeout=6) as member:
        for _ in range(350):
            member.progress()
            time.sleep(0.01)
        added = resident_kib() - before
    if failures.count:
        sys.exit("The member could not report, so there is no figure.")
    print(added)


if __name__ == "__main__":
    main()
