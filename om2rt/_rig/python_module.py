"""A user's Python class as a module: reading what it declares, and running it on a thread."""

from __future__ import annotations

import contextlib
import importlib
import math
import numbers
import struct
import sys
import threading
import traceback
import types
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from om2rt import _core
from om2rt._config.reading import Node
from om2rt._description import Kind, Variable
from om2rt._errors import Error, nearest
from om2rt._rig.plan import Module, new_signal

_OK, _TERMINATED, _FAILED = 0, 2, -1  # om2rt_status
_KEYS = ("unit", "description", "start", "min", "max")
_TYPES = {bool: "Boolean", int: "Integer", str: "String"}
_FROM_DOUBLE = {"Boolean": bool, "Integer": round, "Real": float}


def make(name: str, node: Node) -> Module:
    """Import a file, and make a module of its class."""
    path = node.path("source")
    if not path.is_file():
        raise Error(f"There is no file {path}. Name a .py file.")
    loaded, helpers = _import(path)
    classes = {
        key: value
        for key, value in vars(loaded).items()
        if isinstance(value, type) and callable(getattr(value, "step", None))
        if value.__module__ == loaded.__name__ or key == node["class"]
    }
    chosen = node["class"] or (next(iter(classes)) if len(classes) == 1 else "")
    if chosen not in classes:
        offer = f"Set class to one of {', '.join(classes)}." if classes else "Add one."
        raise Error(
            f"{path} has no single class {chosen} with a method step. {offer}".replace("  ", " ")
        )
    own = classes[chosen]
    tables: dict[str, Kind] = {"inputs": "input", "outputs": "algebraic", "parameters": "parameter"}
    signals = [each for table, kind in tables.items() for each in _declared(own, table, kind)]
    return Module.of(
        name,
        node,
        "bridge",
        signals,
        type_name=chosen,
        description=(own.__doc__ or "").strip().partition("\n")[0],
        is_external=True,
        takes_safe_values=callable(getattr(own, "stop", None)),
        sources=[path, *helpers],
        python_class=own,
    )


def _import(path: Path) -> tuple[types.ModuleType, list[Path]]:
    """Return a file's module, and the files beside it that it has imported.

    Python is made to forget those, so that each module gets its own, as they are now.
    """
    loaded = types.ModuleType(f"_om2rt_user_{path.stem}")
    loaded.__file__ = str(path)
    sys.modules[loaded.__name__] = loaded
    folder, known, writes_none = str(path.parent), set(sys.modules), sys.dont_write_bytecode
    sys.path.insert(0, folder)
    sys.dont_write_bytecode = True
    importlib.invalidate_caches()
    try:
        with _users_code(path, "Cannot import it"):
            exec(compile(path.read_bytes(), path, "exec"), vars(loaded))
    finally:
        sys.dont_write_bytecode = writes_none
        sys.path.remove(folder)
        if folder not in sys.path:
            sys.path.append(folder)  # for imports inside functions
        helpers = []
        for name in set(sys.modules) - known:
            own = path.parent.joinpath(*name.split("."))
            file = Path(getattr(sys.modules[name], "__file__", None) or own / "__init__.py")
            if file in (own.with_suffix(".py"), own / "__init__.py") and (
                file.exists() or own.is_dir()
            ):
                helpers.append(file)
                del sys.modules[name]
    return loaded, sorted(helpers)


@contextlib.contextmanager
def _users_code(path: Path, what: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        where = f"{path.name}, line {line}" if line else path.name
        raise Error(f"{what}: {type(error).__name__} in {where}: {error}") from None


def _declared(own: type, table: str, kind: Kind) -> Iterator[Variable]:
    entries = getattr(own, table, {})
    if isinstance(entries, list | tuple):
        entries = {name: {} for name in entries}
    if not isinstance(entries, Mapping):
        raise Error(f'{own.__name__}.{table} must be a dict, as in {{"x": {{"unit": "m"}}}}.')
    for name, entry in entries.items():
        if (
            not isinstance(name, str)
            or not name.isidentifier()
            or name in ("step", "start", "stop")
        ):
            raise Error(f"{own.__name__} cannot have {name!r:.60} among its {table}. Rename it.")
        about = dict(entry) if isinstance(entry, Mapping) else {"start": entry}
        for key, value in about.items():
            if key not in _KEYS:
                hint = nearest(str(key), _KEYS) or f" It takes {', '.join(_KEYS)}."
                raise Error(f"{name} of {own.__name__} has the key {key!r:.60}.{hint}")
            is_text = key in _KEYS[:2] or (key == "start" and kind == "parameter")
            if isinstance(value, str) and is_text:
                continue
            if key in _KEYS[:2] or not isinstance(value, numbers.Real) or not math.isfinite(value):
                advice = 'Declare it as {"unit": "m", "start": 0.0}, or by its start value.'
                raise Error(
                    f"{name} of {own.__name__} cannot have the {key} {value!r:.60}. {advice}"
                )
        type_: Any = _TYPES.get(type(about.get("start")), "Real")
        yield new_signal(name, kind, type_, **about)


class Runner:
    """An object of the class, and the thread that answers the host's requests with it."""

    def __init__(self, module: Module, host: _core.Host, index: int) -> None:
        assert module.python_class
        self._module, self._host, self._index = module, host, index
        with _users_code(module.sources[0], f"The module {module.name} cannot be opened"):
            self._object = module.python_class()
        self.failure: str | None = None  # of its `stop`
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._serve, name=module.name, daemon=True)
        self._thread.start()

    def close(self) -> bool:
        """End the thread. Return False if it is stuck in the user's code."""
        self._closing.set()
        self._thread.join(2)
        return not self._thread.is_alive()

    def _serve(self) -> None:
        while not self._closing.is_set():
            if not (request := self._host.next_request(self._index, 0.05)):
                continue
            status, outputs, message = _OK, b"", ""
            try:
                with _users_code(self._module.sources[0], "Its Python code has failed"):
                    ending = self._call(*request)
                outputs = self._outputs()
                if isinstance(ending, str):
                    status, message = _TERMINATED, ending
            except Error as error:
                status, message = _FAILED, str(error)
                if request[1]:
                    self.failure = f"The module {self._module.name} has not stopped well. {error}"
            text = message.replace("\0", " ").encode(errors="replace")
            self._host.answer(self._index, status, outputs, text)

    def _call(self, restarts: int, stops: int, time: float, step: float, given: bytes) -> object:
        module, own = self._module, self._object
        variables = [*module.inputs, *module.parameters]
        for variable, value in zip(variables, memoryview(given).cast("d"), strict=True):
            convert: Any = _FROM_DOUBLE.get(variable.type)
            setattr(own, variable.name, convert(value) if convert else module.start_of(variable))
        if restarts:
            for variable in module.outputs:
                setattr(own, variable.name, variable.start)
            getattr(own, "start", lambda: None)()
        return getattr(own, "stop", lambda: None)() if stops else own.step(time, step)

    def _outputs(self) -> bytes:
        values = []
        for variable in self._module.outputs:
            value: Any = getattr(self._object, variable.name, None)
            try:
                values.append(float(value))
            except Exception:  # from the value's own __float__ too
                values.append(math.nan)
            if isinstance(value, str) or not math.isfinite(values[-1]):
                raise Error(
                    f"Its output {variable.name} is {value!r:.60}. Make it a finite number."
                )
        return struct.pack(f"{len(values)}d", *values)
