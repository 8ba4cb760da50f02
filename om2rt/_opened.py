"""The variables that `build --open` adds for each one that it opens."""

MODES = ("ignore", "replace", "add", "multiply")


def import_name(name: str) -> str:
    """Return the input that brings the outside signal."""
    return f"{name}.import"


def mode_name(name: str) -> str:
    """Return the input that is one of MODES."""
    return f"{name}.mode"


def own_name(name: str) -> str:
    """Return the variable that has the model's own value."""
    return f"{name}.own"
