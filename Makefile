PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
CONTRACTS := services/quizwright/v1
MONITORING := charts/quizwright/files

# $(call protoc,FOLDER). The descriptor set keeps the comments, which describe the OpenAPI document.
protoc = mkdir -p $(1)/quizwright/v1 && PATH="$(CURDIR)/$(BIN):$$PATH" python -m grpc_tools.protoc -Iprotos \
	--python_out=$(1) --grpc_python_out=$(1) --mypy_out=quiet:$(1) --mypy_grpc_out=quiet,only_async:$(1) \
	--include_source_info --descriptor_set_out=$(1)/quizwright/v1/contracts.binpb protos/quizwright/v1/*.proto

.PHONY: run test test-stack bench soak lint format protos monitoring lock

run: $(READY)
	$(BIN)/quizwright up $(ARGS)

test: lint
	$(BIN)/pytest --ignore=tests/stack $(ARGS)

test-stack: $(READY)
	tests/stack/install.sh
	$(BIN)/pytest --postgres --ignore=tests/stack
	$(BIN)/pytest tests/stack $(ARGS)

bench: $(READY)
	$(if $(filter train questions judge convert,$(ONLY)),,tests/stack/install.sh)
	$(BIN)/python -m tests.bench.speed $(ONLY) $(ARGS)

soak: $(READY)
	tests/stack/install.sh
	$(BIN)/python -m tests.stack.soak $(ARGS)

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/buf lint
	$(BIN)/buf format --diff --exit-code
	rm -rf build/protos && $(call protoc,build/protos)
	diff -r -x __init__.py -x __pycache__ build/protos/quizwright/v1 $(CONTRACTS)
	rm -rf build/monitoring && $(BIN)/python -m deploy.monitoring build/monitoring
	diff -r build/monitoring $(MONITORING)
	$(BIN)/lint-imports
	$(BIN)/mypy

format: $(READY)
	$(BIN)/ruff format
	$(BIN)/ruff check --fix
	$(BIN)/buf format --write

protos: $(READY)
	$(call protoc,services)

monitoring: $(READY)
	$(BIN)/python -m deploy.monitoring $(MONITORING)

lock:
	$(BIN)/uv pip compile pyproject.toml --extra local --group dev --universal --upgrade \
		--no-annotate --no-header --quiet --output-file requirements.lock

$(READY): requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 15) or sys.exit("Quizwright needs Python 3.15 or later: make PYTHON=python3.15")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint requirements.lock uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --requirements requirements.lock --editable .
	touch $@
