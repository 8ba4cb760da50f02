"""The user's settings: `OM2RT_NAME` in the environment, or else `name` in the config file."""

from __future__ import annotations

import math
import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path

from om2rt._errors import Error, nearest

Progress = Callable[[str], None]

NAMES = (
    "omc",
    "sundials",
    "cc",
    "cflags",
    "portable",
    "cache",
    "offline",
    "channel",
    "index",
    "driver",
    "timeout",
)
_LARGEST_FILE = 1 << 16
_TRUE, _FALSE = ("1", "true", "yes", "on"), ("", "0", "false", "no", "off")


def announce(progress: Progress | None) -> Progress:
    """Return `progress`, or a stand-in for news that nobody should miss, such as a download."""
    return progress or (lambda text: print(text, file=sys.stderr, flush=True))


def config_file() -> Path:
    """Return the path of the config file, which need not exist."""
    return _user_folder("XDG_CONFIG_HOME", ".config") / "config.toml"


def _user_folder(variable: str, default: str) -> Path:
    base = os.environ.get(variable, "")
    return Path(base if os.path.isabs(base) else os.path.expanduser(f"~/{default}"), "om2rt")


def _read_config() -> dict[str, str]:
    path = config_file()
    if not os.path.isfile(path):
        return {}
    import tomllib

    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise Error(f"{path} is over {_LARGEST_FILE} bytes, so it is no config file.")
        data = path.read_bytes()
        wide = data.startswith((b"\xff\xfe", b"\xfe\xff"))
        table = tomllib.loads(data.decode("utf-16" if wide else "utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise Error(
            f'Cannot read {path}: {error}. Each line should look like: omc = "/usr/bin/omc"'
        ) from None
    for name, value in table.items():
        if name not in NAMES:
            advice = nearest(name, NAMES) or f" The settings are {', '.join(NAMES)}."
            raise Error(f"{path} has an unknown setting, {name}.{advice}")
        if not isinstance(value, str | int | float):
            raise Error(f"{name} in {path} must be one value, not a list or a table.")
    return {name: str(value) for name, value in table.items()}


def text(name: str) -> str:
    """Return a setting, or "" if it is not set."""
    return os.environ.get(f"OM2RT_{name.upper()}") or _read_config().get(name, "")


def origin(name: str) -> str:
    """Say where a setting comes from, for messages."""
    variable = f"OM2RT_{name.upper()}"
    return variable if os.environ.get(variable) else f"`{name}` in {config_file()}"


def path(name: str) -> Path | None:
    """Return a setting that is a path. In the config file it is relative to that file."""
    value = os.path.expanduser(text(name))
    if not value:
        return None
    from_file = not os.environ.get(f"OM2RT_{name.upper()}")
    return config_file().parent / value if from_file else Path(value).absolute()


def words(name: str) -> list[str]:
    """Return a setting that is part of a command line."""
    try:
        return shlex.split(text(name))
    except ValueError as error:
        raise Error(f"Cannot split {origin(name)} into words: {error}.") from None


def cache_folder() -> Path:
    """Return the folder for toolchains, modules and plug-ins. It need not exist yet."""
    return path("cache") or _user_folder("XDG_CACHE_HOME", ".cache")


def switch(name: str) -> bool:
    """Return a setting that is on or off."""
    value = text(name).strip().lower()
    if value not in _TRUE + _FALSE:
        raise Error(f"{origin(name)} is {value}. Make it 1 or 0.")
    return value in _TRUE


def offline() -> bool:
    """Say whether the user forbids downloads."""
    return switch("offline")


def timeout() -> float:
    """Return the seconds that omc may take over one command."""
    try:
        seconds = float(text("timeout") or 3600)
    except ValueError:
        seconds = math.nan
    if not seconds > 0:
        raise Error(f"{origin('timeout')} is {text('timeout')}. Make it a number of seconds.")
    return seconds


def storage_error(error: OSError) -> Error:
    """Explain a failure to use the cache or another folder."""
    return Error(
        f"Cannot use {error.filename or cache_folder()}: {error.strerror or error}. Check its "
        "permissions and the free space. OM2RT_CACHE moves the cache."
    )
