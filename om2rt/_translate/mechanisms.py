"""The two things that the translator knows about the models that om2rt.mbs writes."""

from __future__ import annotations

import re

from om2rt._translate.init_file import Declared, InitFile, Key

_TEMPORARY = re.compile(r"(der\()?(.*\.)?mbs_\d+\)?")


def is_temporary(variable: Declared) -> bool:
    """Tell a shared subexpression, which no one wants to read."""
    return (
        variable.protected and "mbs_" in variable.name and bool(_TEMPORARY.fullmatch(variable.name))
    )


def drift_keys(init: InitFile) -> list[Key]:
    """Return the variables that say how far loops have come apart.

    A relation on one gets no indicator, since it matters little when a drift is removed. The value
    is looked at after each step, and the relation changes at the event that follows.
    """
    named = (v for v in init.variables if v.name.rpartition(".")[2] == "mbs_drift")
    return [v.key for v in named if v.protected and v.type == "real" and not v.alias_of]
