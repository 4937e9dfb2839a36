PYTHON ?= python3
BIN := .venv/bin
# Tests spend much of their time waiting, so more workers than cores still pays.
WORKERS ?= 4

.PHONY: demo test lint benchmark model

demo: .venv/.library
	$(BIN)/harvester extract examples/story.html --format markdown \
		--fields title,summary,published,markdown

test: .venv/.dev
	$(BIN)/pytest -n $(WORKERS) --dist loadgroup

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# These two take CORPUS=<a folder of labelled pages>.
benchmark: .venv/.dev
	$(BIN)/python -m benchmarks "$(CORPUS)"

model: .venv/.dev
	$(BIN)/python -m training "$(CORPUS)"

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.library: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/.library
