"""Compiles the C of the instance, the solvers and modules with chosen flags, and runs programs/."""

import os
import subprocess
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from om2rt import _system
from om2rt._build import cmake
from om2rt._simulation.plugins import solver_library
from om2rt._solver_list import SOLVERS
from om2rt._toolchain.sundials import find_sundials
from om2rt._toolchain.tools import find_compiler

PROGRAMS = Path(__file__).parent / "simulation/programs"
ROOT = _system.c_sources()
WRAPPERS = ROOT / "wrappers"


def run(*command, **environment):
    """Run a program that must succeed and say nothing on standard error. Return its output."""
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, env=os.environ | environment
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stderr[:6000] or done.stdout[-6000:]
    return done.stdout


class Build:
    """om2rt's C in a folder of its own. With a sanitizer, modules and plug-ins get that too."""

    def __init__(self, folder, sanitizers=None):
        self.folder = folder
        self.sanitizers = sanitizers
        self.flags = ["-O2"]
        if sanitizers:
            self.flags = ["-Og", "-g1", f"-fsanitize={sanitizers}", "-fno-sanitize-recover=all"]
        self.runtime = self._objects("instance", "solvers")
        if sanitizers:
            (folder / "lib").mkdir()
            run("ar", "rcs", folder / "lib/libom2rt_support.a", *self._objects("support"))
            for name in ("cmake", "wrappers"):
                (folder / name).symlink_to(ROOT / name)

    def _compile(self, *arguments):
        common = ["-fPIC", "-ffp-contract=off", "-ffunction-sections", "-Wall", "-Wextra"]
        includes = [f"-I{WRAPPERS}", f"-I{WRAPPERS}/include"]
        run(*find_compiler(), *common, *self.flags, *includes, *arguments)

    def _objects(self, *folders):
        sources = [path for name in folders for path in sorted((WRAPPERS / name).glob("*.c"))]
        objects = [self.folder / f"{path.parent.name}-{path.stem}.o" for path in sources]
        with ThreadPoolExecutor(_system.core_count()) as pool:
            list(pool.map(lambda c, o: self._compile("-c", c, "-o", o), sources, objects))
        return objects

    def _project(self, name, source, **definitions):
        folder = self.folder / name
        if not folder.exists():
            flags = {"CMAKE_C_FLAGS": " ".join(self.flags), "CMAKE_C_COMPILER_FORCED": "ON"}
            cmake.build(name, source, folder, flags | definitions)
        return folder

    def module(self, model):
        """Return the library of a model, compiled from the C in its folder."""
        if not self.sanitizers:
            return model.path / "module.so"
        return self._project(model.name, model.path / "src", OM2RT_ROOT=self.folder) / "module.so"

    def plugin(self, solver):
        if not SOLVERS[solver].plugin:
            return "-"
        if not self.sanitizers:
            return solver_library(solver)
        sundials = find_sundials()
        folder = self._project(
            "sundials",
            WRAPPERS / "solvers" / "sundials",
            SUNDIALS_INCLUDE_DIR=sundials.include_dir,
            SUNDIALS_LIBRARY_DIR=sundials.library_dir,
        )
        return folder / "om2rt_sundials.so"

    def extension(self):
        """Return the library om2rt._core, of a build with a sanitizer."""
        path = self.folder / "_core.so"
        sources = sorted((WRAPPERS / "python").glob("*.c"))
        headers = sysconfig.get_path("include")
        objects = [*self.runtime, *self._objects("host", "modules", "extension")]
        objects.append(self.folder / "lib/libom2rt_support.a")
        self._compile("-shared", "-isystem", headers, *sources, *objects, "-lm", "-o", path)
        return path

    def run(self, program, model, solver, step, steps, parameter=None, driven=None):
        """Run one of programs/, and return what it prints."""
        path = self.folder / program
        if not path.exists():
            source = PROGRAMS / f"{program}.c"
            self._compile(source, *self.runtime, "-rdynamic", "-pthread", "-ldl", "-lm", "-o", path)
        offsets = [model.variables[n]._storage.offset if n else -1 for n in (parameter, driven)]
        return run(path, self.module(model), solver, self.plugin(solver), step, steps, *offsets)
