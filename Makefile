PYTHON ?= python3
VENV ?= .venv
SCRIPTS := $(if $(filter Windows_NT,$(OS)),Scripts,bin)
BIN := $(VENV)/$(SCRIPTS)
READY := $(VENV)/.ready
# uv finds or fetches the Python of .python-version. Where it is missing, any Python can install it.
UV := $(if $(shell command -v uv),uv,.uv/$(SCRIPTS)/uv)
INSTALL := $(UV) pip install --compile-bytecode --python $(VENV)
HAS := $(shell $(BIN)/python -c "import sys; print('%d.%d' % sys.version_info[:2])" 2>/dev/null)
WANTS := $(shell cat .python-version)

.PHONY: run test test-slow lint setup

run: $(READY)
	$(BIN)/streamlit run app.py

test: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist loadfile -m "not slow"

test-slow: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist loadfile -m slow

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

setup: $(READY)

.uv/$(SCRIPTS)/uv:
	$(PYTHON) -m venv --clear .uv
	.uv/$(SCRIPTS)/python -m pip install --quiet uv

# An environment that another Python made is replaced.
ifneq ($(HAS),$(WANTS))
.PHONY: $(VENV)/pyvenv.cfg
endif
$(VENV)/pyvenv.cfg: | $(filter-out uv,$(UV))
	$(UV) venv --clear --no-project --python $(WANTS) $(VENV)

# uv picks the build of torch that suits the GPU's driver or, with no GPU, the small CPU build.
# Where torch's own index cannot be reached, the second step takes the usual build.
$(READY): pyproject.toml $(VENV)/pyvenv.cfg | $(filter-out uv,$(UV))
	@$(INSTALL) --torch-backend=auto $(shell grep -o '"torch>=[^"]*"' pyproject.toml) 2>/dev/null \
		|| echo "The build of torch for this machine is out of reach. Taking the usual one."
	$(INSTALL) --editable ".[dev]"
	touch $@
