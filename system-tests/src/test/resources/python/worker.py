"""Takes each step when the test sends a line."""

import belfry

with belfry.Member("importers", name="订单") as member:
    member.problem("proxy", "The pool is empty")
    input()
    member.solved("proxy")
    input()
    raise PermissionError("the password is swordfish")
