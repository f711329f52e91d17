PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

# Without bytecode, every process that a test starts would compile the engine again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo site learn learn-with-solutions test lint

demo: $(INSTALLED)
	rm -rf demo
	$(BIN)/polygrade init demo/course
	$(BIN)/python -m samples demo/course demo/class
	$(BIN)/polygrade grade demo/class --course demo/course

site: demo
	$(BIN)/python -m samples.written demo/course demo/more
	$(BIN)/polygrade grade demo/more/work --course demo/course
	$(BIN)/polygrade serve --course demo/course --roster demo/more/roster.csv --open $(SITE_OPTIONS)

learn: $(INSTALLED)
	$(BIN)/polygrade learn

learn-with-solutions: $(INSTALLED)
	$(BIN)/polygrade learn --with-solutions

test: $(INSTALLED)
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --dist loadfile --no-loadscope-reorder -p no:nbval
	PATH="$(CURDIR)/$(BIN):$$PATH" NBGRADER_VALIDATING=1 $(BIN)/pytest --nbval-lax --nbval-current-env source

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
