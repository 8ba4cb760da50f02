"""What the translator is asked for, and what it gives back."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from om2rt._description import Description

# omc must be run with this `fileNamePrefix` and these flags.
PREFIX = "M"
OMC_FLAGS = ("--generateDynamicJacobian=none",)

DEPENDENCIES = "dependencies.json"  # among the files of a translation
DEPENDENCIES_FORMAT = 1
# With variables to open, omc may not put one expression in place of another that equals it. The
# translator's own passes make up for that.
OPENING_FLAGS = (
    "--preOptModules-=findStateOrder,removeEqualRHS,comSubExp,resolveLoops,evalFunc",
    "--postOptModules-=wrapFunctionCalls,removeSimpleEquations,removeConstants,constantLinearSystem",
)
# If one of them is an alias or a constant, omc has to keep all of those too.
KEEPING_FLAGS = ("--removeSimpleEquations=none",)

# docs/translator.md says what each does.
PASSES = ("straighten", "inline", "hoist", "regroup", "sink", "roll", "unroll", "differentiate")


@dataclass(frozen=True)
class Request:
    """A folder that omc's `translateModel` has filled, and how to translate it."""

    folder: Path
    compiler: tuple[str, ...] = ("cc",)  # only its preprocessor is used
    freeze: bool = False
    keep: tuple[str, ...] = ()
    without: frozenset[str] = frozenset()  # PASSES to leave out; without all it is the plain path
    # If not None, the build is protected, and these patterns name what it shows beside its ports.
    show: tuple[str, ...] | None = None
    open: tuple[str, ...] = ()  # patterns of the variables that take imports


@dataclass
class Translation:
    """The C of a module. It needs `wrappers/include`, `wrappers/support` and libm."""

    description: Description
    files: dict[str, str]  # by file name: the headers, and the sources in the three lists below
    hot: list[str] = field(default_factory=list)  # runs in every step
    warm: list[str] = field(default_factory=list)  # runs at events and when variables are read
    cold: list[str] = field(default_factory=list)  # runs at initialisation, or is only data
    external_functions: list[str] = field(default_factory=list)  # C symbols that it calls
    warnings: list[str] = field(default_factory=list)
