"""Reading a mechanism from a user's script. As a program, it answers a build with the Modelica."""

from __future__ import annotations

import contextlib
import json
import os
import re
import runpy
import sys
import threading
import traceback
from pathlib import Path
from typing import Any

from om2rt._build.inputs import Inputs
from om2rt._errors import Error
from om2rt._files.atomic import StrPath
from om2rt._mbs.mechanism import Mechanism, load
from om2rt._mbs.writing import modelica

_PACKAGE = str(Path(__file__).parent.parent)
# The folders of code that is not the user's, and is not watched for changes.
_LIBRARIES = ("numpy", "scipy", "sympy", "mpmath", "matplotlib", "pint", "lxml", "PIL", "om2rt")
_ON_A_SYMBOL = re.compile(
    "expression to float|truth value of Relational|has no callable \\w+ method"
)
_SYMBOLS = (
    "\nParameters and coordinates are symbols. Use SymPy's functions on them, not those of math or "
    "NumPy, and sympy.Piecewise, Min or Max in the place of if, min or max."
)


def read(path: StrPath) -> Mechanism:
    """Return the `mechanism` of a script, or that of a file which `load` takes."""
    return read_with_formalism(path)[0]


def read_with_formalism(path: StrPath) -> tuple[Mechanism, str]:
    """A script may also set `formalism`."""
    if not os.path.isfile(path):
        raise Error(f"There is no file {path}. Name a .py file that defines `mechanism`.")
    if Path(path).suffix.lower() != ".py":
        return load(path), "recursive"
    file = os.path.abspath(path)
    arguments, sys.argv = sys.argv, [file]
    sys.path.insert(0, os.path.dirname(file))
    try:
        with contextlib.redirect_stdout(sys.stderr), contextlib.chdir(os.path.dirname(file)):
            names = runpy.run_path(file, run_name="__mechanism__")
    except (Exception, SystemExit) as error:
        raise Error(_explained(error, file)) from None
    finally:
        sys.argv = arguments
        with contextlib.suppress(ValueError):
            sys.path.remove(os.path.dirname(file))
    if not isinstance(names.get("mechanism"), Mechanism):
        raise Error(f"{path} has no `mechanism`. Define one: mechanism = om2rt.mbs.Mechanism(...).")
    return names["mechanism"], names.get("formalism", "recursive")


def _explained(error: BaseException, script: str) -> str:
    """Name the last line of the user's own code that was running."""
    if isinstance(error, SyntaxError) and error.filename:
        return f"{error.filename}:{error.lineno}: {error.msg}."
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if _is_users(frame.filename)]
    place = f"{own[-1].filename}:{own[-1].lineno}" if own else script
    if isinstance(error, SystemExit):
        return f'{place}: the script exits. Put that under if __name__ == "__main__".'
    if isinstance(error, Error):
        return f"{place}: {error}"
    hint = _SYMBOLS * (isinstance(error, TypeError) and bool(_ON_A_SYMBOL.search(str(error))))
    return f"{place}: {type(error).__name__}: {error}{hint}"


def _is_users(file: str) -> bool:
    if file.startswith(("<", _PACKAGE + os.sep, "/dev/", "/proc/", "/sys/")):
        return False
    _, installed, inside = file.partition("-packages/")
    if installed:
        return not inside.startswith(_LIBRARIES)
    return not file.startswith(os.path.dirname(os.__file__) + os.sep)


def _answer(source: str, partial: bool) -> dict[str, Any]:
    inputs, busy = Inputs(), threading.Lock()

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or isinstance(arguments[0], int) or arguments[2] & os.O_ACCMODE:
            return
        file = os.path.abspath(os.fsdecode(arguments[0]))
        if _is_users(file) and not file.endswith(".pyc") and busy.acquire(blocking=False):
            inputs.add_files([file])
            busy.release()

    inputs.add_files([source])
    before = set(sys.modules)
    sys.addaudithook(note)
    mechanism, formalism = read_with_formalism(source)
    busy.acquire()
    imported = (
        getattr(sys.modules[name], "__file__", None) for name in sys.modules.keys() - before
    )
    inputs.add_files(file for file in imported if isinstance(file, str) and _is_users(file))
    name = Path(source).stem if partial else mechanism.name
    try:
        text = modelica(mechanism._data, name, formalism, partial=partial)
    except Error as error:
        raise Error(f"{source}: {error}") from None
    return {"name": name, "text": text, "inputs": vars(inputs)}


if __name__ == "__main__":
    try:
        answer = _answer(sys.argv[1], sys.argv[3] == "1")
    except Error as failure:
        answer = {"error": str(failure)}
    Path(sys.argv[2]).write_text(json.dumps(answer))
