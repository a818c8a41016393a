# `make demo` and `make test` need only Python 3.11.4 or newer, make and a C compiler.
#   PYTHON=python3.13                                    the Python to build .venv from
#   TORCH_INDEX=https://download.pytorch.org/whl/cpu     where to get torch from

PYTHON ?= python3
TORCH_INDEX ?=

BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
# Changes when there is something new to install. Paths stay relative: they may hold spaces.
RECIPE := cat pyproject.toml constraints.txt | cksum
TOO_OLD := nesy needs Python 3.11.4 or newer. Name one: make PYTHON=python3.13

.PHONY: demo test setup install clean

demo: setup
	@$(BIN)/nesy demo

test: setup
	$(BIN)/python -m pytest -n 2

setup:
	@{ test "$$(cat .venv/installed)" = "$$($(RECIPE)) $$(pwd -P)" && $(BIN)/nesy doctor; } \
	    >/dev/null 2>&1 || $(MAKE) --no-print-directory install

# An environment holds absolute paths, so one that was moved is built anew, like an unfinished one.
install:
	@{ test ! -e .venv/unfinished && grep -qF " $$(pwd -P)/.venv" .venv/pyvenv.cfg \
	    && $(BIN)/python -m pip --version; } >/dev/null 2>&1 || { \
	    $(PYTHON) -c 'import sys; sys.version_info < (3, 11, 4) and sys.exit("$(TOO_OLD)")' \
	    && rm -rf .venv && $(PYTHON) -m venv .venv; }
	@rm -f .venv/installed && touch .venv/unfinished
	@echo "Installing the Python packages into .venv. The first time, this takes a few minutes."
	@$(if $(TORCH_INDEX),$(PIP) --index-url "$(TORCH_INDEX)" torch)
	@$(PIP) --editable ".[dev]"
	@rm .venv/unfinished
	@$(BIN)/python -m compileall -q nesy
	@$(BIN)/nesy setup
	@echo "$$($(RECIPE)) $$(pwd -P)" >.venv/installed

clean:
	rm -rf .venv dist
