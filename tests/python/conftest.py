import pytest

SKIPPED = 77
reasons = []


def pytest_collectreport(report):
    if report.skipped:
        reasons.append(report.longrepr[2].removeprefix("Skipped: "))


def pytest_sessionfinish(session, exitstatus):
    """Tells CTest that a whole file was skipped, and why."""
    if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and reasons:
        print(f"\nskipped: {reasons[0]}")
        session.exitstatus = SKIPPED
