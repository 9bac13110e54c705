import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    "event", ["'socket.getaddrinfo', 'example.invalid', 80", "'socket.connect', None, ('192.0.2.1', 80)"]
)
def test_processes_that_tests_start_are_kept_to_loopback(event):
    # Only the announcement that a socket makes is raised: nothing is sent, even if the guard is broken.
    finished = subprocess.run([sys.executable, "-c", f"import sys; sys.audit({event})"], capture_output=True, text=True)
    assert "the tests reach loopback only" in finished.stderr
