PYTHON ?= python3
BIN := .venv/bin
CUPY_EXTRA ?= cupy

.PHONY: demo test lint gpu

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

# The first step fails without a GPU, where the tests would only skip.
gpu: .venv/.installed-gpu
	$(BIN)/python -c 'from symshape.lowering.cuda.device import require_gpu; require_gpu("NVRTC", "cuBLAS", "cuFFT", "cuSOLVER")'
	$(BIN)/pytest -q -n 4 -m gpu
	$(BIN)/python benchmarks/gpu.py

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e ".[dev]"
	touch $@ .venv/.installed

.venv/.installed-gpu: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e ".[test,$(CUPY_EXTRA)]" torch
	touch $@ .venv/.installed
