"""Waiting for what another process or thread does."""

import time


def until(condition, seconds=60, meanwhile=lambda: None):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        meanwhile()
        time.sleep(0.02)
