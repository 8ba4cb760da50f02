"""The `om2rt` command. Each sub-command is a module with `add_arguments` and `run`."""

from __future__ import annotations

import importlib
import os
import signal
import sys
import warnings
from collections.abc import Sequence

from om2rt._cli.arguments import Parser, UsageError
from om2rt._cli.console import Console
from om2rt._errors import Error, nearest

COMMANDS = {
    "build": "Build a model into a module",
    "info": "List a model's inputs, outputs, states and parameters",
    "simulate": "Run a model, and write or plot the result",
    "compare": "Run a model under several solvers, and show their error and cost",
    "advise": "Tell whether a model holds a fixed step in real time, and under which solver",
    "linearize": "Trim a model, and give its matrices, modes, Bode plot, covariance or root locus",
    "spectrum": "Give the spectra of a model's run, or of a result",
    "lyapunov": "Estimate a model's largest Lyapunov exponent",
    "sweep": "Run a model for many values, on all cores or on a cluster",
    "fit": "Find the parameters that match measured data, or that minimise a formula",
    "run": "Run a model or a config on the clock, with sliders and plots in the browser",
    "view": "Show a mechanism in 3D with sliders, or play a run of a model or a config",
    "generate": "Write a mechanism's equations as Modelica, or for NumPy or MATLAB",
    "check": "List all that is wrong with a config",
    "recording": "Show what a recording holds, or turn it into CSV",
    "replay": "Run a recording again, and check that it gives the same bits",
    "export": "Write a model as an FMU, or as stand-alone C",
    "verify": "Check a library's examples against reference results",
    "install": "Install a Modelica library, or the compiler",
    "doctor": "Show which tools were found, and what to do about the rest",
}
DONE, FAILED, WRONG_USAGE = 0, 1, 2


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    # The threads of NumPy's linear algebra take longer to start than a small run does.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with Console() as console, warnings.catch_warnings():
            warnings.showwarning = lambda message, *place: console.note(f"warning: {message}")
            return _guarded(words, console)
    finally:
        if signal.getsignal(signal.SIGTERM) != signal.SIG_IGN:  # as a rig that has ended wants it
            signal.signal(signal.SIGTERM, previous)


def _guarded(words: list[str], console: Console) -> int:
    status = FAILED
    try:
        return _dispatch(words, console)
    except SystemExit:  # after --help
        return DONE
    except UsageError as error:
        status, message = WRONG_USAGE, str(error)
    except Error as error:
        message = str(error)
    except KeyboardInterrupt:
        message = "Interrupted."
    except BrokenPipeError:
        return DONE
    except MemoryError:
        message = "Out of memory. Record fewer variables or rows, with --record or --interval."
    except OSError as error:
        message = f"{error.filename or 'The system reports'}: {error.strerror or error}."
    except Exception as error:
        if os.environ.get("OM2RT_DEBUG"):
            raise
        message = (
            f"This is a bug in om2rt: {type(error).__name__}: {error}\n"
            "Please report it, with what the same command prints when OM2RT_DEBUG=1 is set."
        )
    console.note(f"om2rt: {message}")
    if "--json" in words and not console.has_printed:
        console.json({"error": message})
    return status


def _dispatch(words: list[str], console: Console) -> int:
    if words[:1] == ["--offline"] and words[1:]:
        words = [words[1], words[0], *words[2:]]
    if words[:1] == ["help"]:
        words = [*words[1:2], "--help"]
    name = words[0] if words else ""
    if name in ("-h", "--help"):
        console.print(_overview())
        return DONE
    if name == "--version":
        from importlib.metadata import version

        console.print(f"om2rt {version('om2rt')}")
        return DONE
    if name == "--cmake-dir":
        from om2rt._system import c_sources

        console.print(str(c_sources() / "cmake" / "package"))
        return DONE
    if name not in COMMANDS:
        problem = f"There is no command {name}.{nearest(name, COMMANDS)}"
        raise UsageError(f"{problem if name else 'Give a command.'}\n\n{_overview()}")

    # Only the chosen command is imported, which keeps the start quick.
    command = importlib.import_module(f"{__name__}.{name}")
    parser = Parser(f"om2rt {name}", COMMANDS[name] + ".")
    command.add_arguments(parser)
    parser.add_argument("--offline", action="store_true", help="never download anything")
    arguments = parser.parse(words[1:])
    if arguments.offline:
        os.environ["OM2RT_OFFLINE"] = "1"
    if getattr(arguments, "json", False):
        console.reserve_output()
    return DONE if command.run(arguments, console) else FAILED


def _overview() -> str:
    commands = "\n".join(f"  {name:11}{summary}" for name, summary in COMMANDS.items())
    return (
        "usage: om2rt COMMAND ...\n\n"
        "Turns a Modelica model into a small, fast, self-contained real-time module.\n\n"
        f"{commands}\n\n"
        "`om2rt COMMAND --help` lists a command's options, and `om2rt --version` gives the "
        "version.\n"
        "`om2rt --cmake-dir` gives the folder for CMake's find_package(om2rt)."
    )
