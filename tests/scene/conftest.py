import pytest
from scenes import LIBRARY, SWING


@pytest.fixture(scope="session")
def swing(build_text):
    """A model whose shapes omc lists. Its arm turns at `w` about a point 1.5 up the y axis."""
    return build_text(SWING, libraries=[LIBRARY])
