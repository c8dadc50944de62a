# Every target sets up .venv first. Choose its interpreter with PYTHON=python3.15.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
NODE := node_modules/.package-lock.json

.PHONY: book test lint unit nbval browser accept benchmark serve live clean
.NOTPARALLEL:

book: $(READY) $(NODE)
	$(BIN)/jupyter-book build .

test: lint unit nbval browser

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

unit: $(READY)
	$(BIN)/pytest -q -n 2

# After the build, whose cached runs it reuses. A chapter's cells must stay on one worker.
nbval: book
	$(BIN)/pytest -q -n 2 --dist loadfile --nbval --nbval-current-env book/*.ipynb

browser: book
	$(BIN)/pytest -q -n 2 --dist loadgroup -m site tests/site

accept: $(READY)
	$(BIN)/python book/_ext/accept.py $(CHAPTER)

# rlberry needs an older Gymnasium, so it gets an environment of its own.
benchmark: book
	$(PYTHON) -m venv .venv/peer
	.venv/peer/bin/pip install --quiet -r benchmarks/peer-requirements.txt
	$(BIN)/python benchmarks/throughput.py .venv/peer/bin/python
	$(BIN)/python benchmarks/scale.py
	$(BIN)/python benchmarks/reruns.py
	$(BIN)/python benchmarks/discovery.py
	$(BIN)/python benchmarks/intervals.py
	$(BIN)/python benchmarks/memory.py
	$(BIN)/python benchmarks/defaults.py
	$(BIN)/python benchmarks/certified.py
	$(BIN)/python benchmarks/in_browser.py
	$(BIN)/python benchmarks/adaptive.py time
	$(BIN)/python benchmarks/adaptive.py regret

serve: book
	$(BIN)/python -m http.server --bind 127.0.0.1 --directory _build/html

live: $(READY)
	$(BIN)/jupyter lab book/live.ipynb

clean:
	rm -rf _build

$(READY): requirements.txt pyproject.toml
	@$(if $(wildcard $(BIN)/pip),$(BIN)/python,$(PYTHON)) -c 'import sys; sys.version_info >= (3, 15) or sys.exit("hrlcore needs Python 3.15 or later: remove any .venv, and try make PYTHON=python3.15")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation -e .
	$(BIN)/python -m compileall -q hrlcore book/hrlbook
	touch $@

# Without npm the book still builds, but its lab cannot run.
$(NODE): package.json package-lock.json
	if command -v npm >/dev/null; then npm ci --ignore-scripts --no-audit --no-fund; fi
