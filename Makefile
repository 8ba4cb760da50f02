# `make demo` and `make test` each set up all that they need: a virtual environment in .venv and,
# unless one is installed, OpenModelica in the user's cache.

PYTHON ?= python3
WORKERS ?= 2

BIN := .venv/bin
C_FILES := $(sort $(shell find wrappers cmake benchmarks examples tests -name '*.[ch]'))
# A folder's time changes when a file is added to it or removed.
INSTALLED_FROM := pyproject.toml CMakeLists.txt $(shell find wrappers cmake modelica web/src) \
                  web/index.html web/package-lock.json web/build.py \
                  $(shell find om2rt -name __init__.py)

.PHONY: demo test lint browser programs format clean
.NOTPARALLEL:

demo: .venv/product
	mkdir -p build
	$(BIN)/om2rt build examples/DoublePendulum.mo -o build/DoublePendulum
	$(BIN)/om2rt compare build/DoublePendulum --solvers euler,rk4,dassl,cvode,ida \
	    --plot build/solvers.png

test: lint browser programs
	$(BIN)/python -m pytest -n $(WORKERS) $(PYTEST_FLAGS)

lint: .venv/tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/python web/build.py --checks
	@echo clang-format --dry-run --Werror
	@$(BIN)/clang-format --dry-run --Werror $(C_FILES)
	$(BIN)/cmake -S . -B build/warnings --log-level=WARNING -DCMAKE_BUILD_TYPE=Release \
	    -DCMAKE_C_FLAGS="-Wall -Wextra -Werror" -DPython_EXECUTABLE="$(CURDIR)/$(BIN)/python"
	$(BIN)/cmake --build build/warnings --parallel $(WORKERS) --target _core om2rt_support \
	    fmu_module fmu_process

# The tests of the dashboard need Chromium: the one on the PATH, Debian's, or Playwright's own.
browser: .venv/tools
	@command -v chromium || command -v chromium-browser || command -v google-chrome || \
	if [ "$$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; then \
	    apt-get update -qq && \
	    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium; \
	else $(BIN)/playwright install chromium; fi

# Other programs that the tests run, each as COMMAND:PACKAGES of Debian.
PROGRAMS := clang:clang tcc:tcc g++:g++ octave-cli:octave \
            arm-none-eabi-gcc:gcc-arm-none-eabi,libnewlib-arm-none-eabi
programs:
	@missing=$$(for p in $(PROGRAMS); do \
	    command -v $${p%%:*} >/dev/null || echo $${p#*:} | tr , ' '; done); \
	if [ -z "$$missing" ]; then :; \
	elif [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then apt-get update -qq && \
	    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $$missing; \
	else echo The tests need more programs. On Debian: sudo apt install $$missing >&2; exit 1; fi

format: .venv/tools
	$(BIN)/ruff format
	$(BIN)/clang-format -i $(C_FILES)
	cd web && npm run format

clean:
	rm -rf .venv build dist web/node_modules

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
	    { echo 'om2rt needs Python 3.11 or later. Name one: make PYTHON=python3.12' >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/product: $(INSTALLED_FROM) | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable '.[all]'
	$(BIN)/python -m compileall -q om2rt
	touch $@

.venv/tools: $(INSTALLED_FROM) | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable '.[all,test]'
	$(BIN)/python -m compileall -q om2rt
	touch .venv/product $@
