PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/.installed
	mkdir -p build
	$(BIN)/symshape infer examples/unet3d.onnx
	$(BIN)/symshape lower examples/unet3d.onnx -o build/unet3d.py
	$(BIN)/symshape run examples/unet3d.onnx --bind batch=2 --bind depth=8 --bind height=12 --bind width=16

test: .venv/.installed-dev
	$(BIN)/pytest -q -n auto

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e ".[dev]"
	touch $@ .venv/.installed
