PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
BENCHMARKS := commands fakenewsnet_commands corpus crawl serving wmd stages posts extraction lookup

.PHONY: install demo test lint kernels bench gpu-check

install: $(READY)

$(READY): pyproject.toml setup.cfg constraints.txt
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@

demo: $(READY)
	$(BIN)/vnfake demo

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Compiling the kernels while the linters run spares both test processes from doing it.
kernels: $(READY)
	$(BIN)/python tests/compile_kernels.py

test: $(READY)
	$(MAKE) -j2 lint kernels
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile

bench: $(READY)
	set -e; for name in $(BENCHMARKS); do echo "== $$name"; $(BIN)/python benchmarks/$$name.py; done

# With no .venv this uses the machine's own packages, since its torch is the one built for its card.
gpu-check:
	PYTHONPATH=.$${PYTHONPATH:+:$$PYTHONPATH} $(if $(wildcard $(READY)),$(BIN)/python,$(PYTHON)) benchmarks/gpu.py
