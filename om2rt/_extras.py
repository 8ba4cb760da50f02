"""The libraries that only some features need, which are installed as extras."""

from __future__ import annotations

import importlib
import importlib.util
from typing import Any

from om2rt._errors import Error

# By package: the extra that installs it, and what needs it.
_EXTRAS = {
    "can": ("can", "python-can is needed for a CAN bus"),
    "cantools": ("can", "cantools is needed for DBC files"),
    "control": ("control", "python-control is needed for its systems"),
    "distributed": ("dask", "Dask is needed for runs on a cluster"),
    "gymnasium": ("gymnasium", "Gymnasium is needed for an environment"),
    "pandas": ("pandas", "pandas is needed for data frames"),
    "pyarrow": ("parquet", "pyarrow is needed for Parquet files"),
    "SALib": ("sensitivity", "SALib is needed for sensitivity indices"),
}


def check_installed(package: str) -> None:
    """Refuse a missing package before the work that will need it, without importing it."""
    if importlib.util.find_spec(package) is None:
        raise _missing(package, "is not installed")


def optional(module: str) -> Any:
    """Import a module of one of the packages."""
    package = module.partition(".")[0]
    check_installed(package)
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise _missing(package, f"cannot be imported ({error})") from None


def _missing(package: str, problem: str) -> Error:
    extra, need = _EXTRAS[package]
    return Error(f"{need}, and {problem}. Get it with `pip install 'om2rt[{extra}]'`.")
