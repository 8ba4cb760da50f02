"""find_package(om2rt), in projects outside the checkout."""

import shutil
import subprocess
import time

import pytest
from rigs import EXAMPLES

from om2rt._toolchain.tools import find_cmake, find_generator

FILES = {
    "Parts/package.mo": "package Parts end Parts;",
    "Parts/Decay.mo": "within Parts; model Decay parameter Real k = 1, A[2, 2] = zeros(2, 2); "
    "output Real x(start = 1, fixed = true); equation der(x) = -k * x + sum(A); end Decay;",
    "Parts/Unused.mo": "within Parts; model Unused end Unused;",
    "User.mo": "model User extends Parts.Decay; end User;",
    "Other.mo": "model Other output Real y = time; end Other;",
    "decay.csv": "time,x\n" + "".join(f"{t / 50},{2.718281828 ** (-t / 25)}\n" for t in range(51)),
    "CMakeLists.txt": """
cmake_minimum_required(VERSION 3.20)
project(models LANGUAGES C)
find_package(om2rt REQUIRED)
enable_testing()
set(K 2 CACHE STRING "")
om2rt_add_module(user SOURCE User.mo LIBRARIES . SET k=${K} "A=[1,0;0,-1]" FREEZE STEP 2ms)
om2rt_add_module(other SOURCE Other.mo)
om2rt_add_test(decays MODULE user REFERENCE decay.csv SOLVER rk4 STEP 1ms)
""",
}


def run(*command, status=0):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert (done.returncode != 0) == status, done.stdout + done.stderr
    return done.stdout + done.stderr


class Project:
    def __init__(self, cli, source, generator):
        self.build_folder = source / "build"
        options = [f"-Dom2rt_DIR={cli('--cmake-dir').out.strip()}", "-G", generator]
        options += [f"-DCMAKE_MAKE_PROGRAM={find_generator()[1]}"] * (generator == "Ninja")
        run(find_cmake(), "-S", source, "-B", self.build_folder, *options)

    def build(self):
        """Return the modules that were built."""
        said = run(find_cmake(), "--build", self.build_folder, "--parallel", "2")
        return sorted(
            line.split()[-1] for line in said.splitlines() if "Building the module" in line
        )

    def test(self, status=0):
        ctest = find_cmake().with_name("ctest")
        return run(ctest, "--test-dir", self.build_folder, "--output-on-failure", status=status)


def test_the_example_builds_and_passes(cli):
    source = shutil.copytree(EXAMPLES / "cmake", cli.folder / "my project")
    project = Project(cli, source, "Ninja")
    assert project.build() == ["oven"]
    assert "100% tests passed" in project.test()
    assert "between 451" in run(project.build_folder / "thermostat")
    assert "is sound" in cli("check", project.build_folder / "oven/Oven.xml").out


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_a_module_is_rebuilt_when_a_file_that_it_uses_changes_and_only_then(cli, generator):
    source = cli.folder / "my models"
    for name, text in FILES.items():
        (source / name).parent.mkdir(exist_ok=True, parents=True)
        (source / name).write_text(text)
    project = Project(cli, source, generator)

    def change(name, old, new):
        time.sleep(0.05)  # for file systems with a coarse clock
        (source / name).write_text(FILES[name].replace(old, new))
        return project.build()

    assert project.build() == ["other", "user"]
    assert 'step="0.002"' in (project.build_folder / "user/User.xml").read_text()
    assert project.build() == [] and "100% tests passed" in project.test()
    assert change("Parts/Unused.mo", "end", "Real x = 1; end") == []
    assert change("Parts/Decay.mo", "-k * x", "-2 * k * x") == ["user"]
    assert "1 of 1 signals outside the tube" in project.test(status=1)
    run(find_cmake(), "-DK=1", project.build_folder)
    assert project.build() == ["user"] and "100% tests passed" in project.test()
    assert change("Other.mo", "time", "2 * time") == ["other"]
    assert project.build() == []
