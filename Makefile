PYTHON ?= python3
BIN := .venv/bin
MINILM := sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2

.PHONY: demo test test-browser check wheel

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

demo: .venv/.installed
	$(BIN)/kanjo train --task multitask --data sample --backbone $(MINILM) --output_dir runs/demo --overwrite \
		--num_train_epochs 10 --eval_strategy no --save_strategy no
	$(BIN)/python examples/demo.py runs/demo

test: .venv/.installed
	$(BIN)/python -m pytest -q --ignore tests/browser

# Needs Chromium or Chrome on PATH, or in CHROMIUM.
test-browser: .venv/.installed
	$(BIN)/python -m pytest -q tests/browser

# mypy cannot follow the folders that setuptools maps into the package, so it reads the installed form.
check: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build
	$(BIN)/pip install --quiet --no-deps --target build/typed .
	MYPYPATH=build/typed $(BIN)/mypy -p kanjo

wheel: .venv/.installed
	$(BIN)/python tests/check_install.py
