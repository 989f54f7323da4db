PYTHON ?= python3
PORT ?= 8000
# Passed on to `spar up` or the benchmarks.
ARGS ?=
# A pytest -k expression that narrows the run on PostgreSQL.
ON_POSTGRES ?=

PIP = .venv/bin/python -m pip install --quiet --disable-pip-version-check
IN_PARALLEL = --numprocesses logical --maxprocesses 4 --dist loadfile
SLOW = slow or docker or postgres or root

.PHONY: run test test-slow setup lint bench bubblewrap

run: setup
	@exec .venv/bin/spar up --port $(PORT) $(ARGS)

test: setup .venv/dev-installed
	.venv/bin/python -m pytest $(IN_PARALLEL) -m "not ($(SLOW))"

# The second run has the site's tests on PostgreSQL. No database changes how a page looks.
test-slow: setup .venv/dev-installed
	.venv/bin/python -m pytest $(IN_PARALLEL) -m "($(SLOW)) and not one_database"
	.venv/bin/python -m tests.on_postgres $(IN_PARALLEL) tests/site -m "not browser" -k "$(ON_POSTGRES)"

setup: .venv/installed bubblewrap

lint: .venv/dev-installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/lint-imports
	SPAR_DATA=.mypy_cache/data .venv/bin/mypy

bench: setup .venv/dev-installed
	.venv/bin/python -m benchmarks $(ARGS)

.venv/bin/pip:
	@scripts/check-machine $(PYTHON)
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || \
		scripts/apt-install "$$($(PYTHON) -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')"
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt pyproject.toml | .venv/bin/pip
	@echo "Installing the Python packages. This takes a minute, once."
	@$(PIP) --only-binary numpy,scipy -r requirements.txt || { \
		echo "The packages could not be installed. If this Python is newer than 3.15, name an older"; \
		echo "one: rm -r .venv && make run PYTHON=python3.13"; exit 1; }
	@$(PIP) --no-deps --editable .
	@.venv/bin/python -m compileall -q spades sandbox matches ranking viewer spar platform
	@touch $@

.venv/dev-installed: requirements-dev.txt .venv/installed
	@$(PIP) -r requirements-dev.txt
	@touch $@

# Sandboxed bots run on the system's Python, not on ours.
bubblewrap:
	@test "$$(uname)" != Linux || { command -v bwrap >/dev/null && test -x /usr/bin/python3; } || \
		scripts/apt-install bubblewrap libseccomp2 python3 || \
		echo "Without bubblewrap only house bots can play. 'spar doctor' says more."
