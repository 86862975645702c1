"""A worker for the chaos run in which a safeguard of each of three promises is broken."""

from unittest.mock import patch

from benchmarks.chaos import payments
from firmloop import Runtime
from firmloop.loop import refusals
from firmloop.loop.code_versions import CodeVersions


def work(*arguments):
    with (
        patch.object(CodeVersions, "check_not_outdated", lambda versions, case: None),
        patch.object(Runtime, "inbox", lambda *arguments, **filters: []),
        patch.object(refusals, "MAX_FOR_A_STRANGER", 1000),
    ):
        payments.work(*arguments)
