import pytest
from motions import Listener


@pytest.fixture
def listen():
    """Return a function that gives a new listener."""
    made = []
    yield lambda: made.append(Listener()) or made[-1]
    for listener in made:
        listener.socket.close()
