PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
READY := $(VENV)/.ready

.PHONY: run test lint setup

run: $(READY)
	$(BIN)/streamlit run app.py

test: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

setup: $(READY)

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

# With an NVIDIA or AMD GPU, uv picks the build of torch that suits the driver. The usual build
# already covers Apple's GPUs.
$(READY): pyproject.toml | $(VENV)/pyvenv.cfg
	if $(BIN)/python -c "import torch" 2>/dev/null; then :; \
	elif nvidia-smi -L >/dev/null 2>&1 || rocminfo >/dev/null 2>&1; then \
		$(BIN)/python -m pip install uv && \
		$(BIN)/uv pip install --python $(VENV) --torch-backend=auto "torch>=2.13"; \
	else $(BIN)/python -m pip install torch==2.13.0; fi
	$(BIN)/python -m pip install -e ".[dev]"
	touch $@
