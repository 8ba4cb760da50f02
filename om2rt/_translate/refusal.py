"""How the translator says no."""

from __future__ import annotations

from om2rt._errors import Error


class Unknown(Exception):
    """A construct that has no translation. It is caught where the Modelica position is known."""


def unsupported(what: str, place: str) -> Error:
    """Return the error for a construct that omc generated and om2rt cannot translate."""
    return Error(
        f"om2rt cannot translate {what}, which omc generated for {place}. Write that part of "
        "the model another way, or report it to om2rt together with the output of `om2rt doctor`."
    )


def damaged(what: str, cause: object) -> Error:
    """Return the error for output of omc that is not as omc writes it."""
    return Error(
        f"Cannot read {what} that omc generated: {cause}. om2rt reads the output of omc 1.26 and "
        "1.27; `om2rt doctor` shows which omc is in use."
    )
