# A thin front for CMake. ARGS goes to the program that the target runs:
#   make test ARGS='tests/servers -k nginx'
#   make conformance ARGS='--reuse-native glibc:tst-cancel*'
#   make bench ARGS='--only nginx-small --seconds 10'

BUILD ?= build
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
PREFIX ?= /usr/local
PYTHON := /usr/bin/python3
export BUILD JOBS

# $(call configure,MORE CMAKE FLAGS)
configure = cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING $(1) $(CMAKE_FLAGS)
compile = cmake --build $(BUILD) --parallel $(JOBS)

.PHONY: all install package demo test conformance bench bench-api bench-cluster bench-esca bench-interrupts
.PHONY: bench-polling bench-profiler bench-scale soak fuzz sanitize lint clean
.PHONY: test-release
.PHONY: test-kernel test-glibc test-systemd
.NOTPARALLEL:

all:
	$(configure)
	$(compile) --target product

# The loader finds libraries in /usr/local/lib only through its cache.
install: all
	cmake --install $(BUILD) --prefix '$(PREFIX)'
	$(if $(DESTDIR),,$(if $(filter /usr /usr/local,$(abspath $(PREFIX))),-/sbin/ldconfig))

package:
	@scripts/install-packages runtime package
	$(configure)
	$(compile) --target product
	cpack --config $(BUILD)/CPackConfig.cmake

demo:
	@scripts/install-packages build demo
	$(call configure,-DFERRY_TESTS=ON)
	$(compile) --target ferry ferry-preload ferry-api ferry-esca bench-programs
	$(PYTHON) -m bench --only nginx-small --seconds 10 --no-control --no-files $(ARGS)

test:
	@scripts/install-packages build demo bench polling test
	$(call configure,-DFERRY_TESTS=ON)
	$(compile)
	$(PYTHON) -m pytest -n $(JOBS) $(ARGS)

test-release:
	@scripts/install-packages release
	$(MAKE) test ARGS='$(wildcard tests/install/test_*.py) tests/install/release_checks.py $(ARGS)'

conformance:
	@scripts/install-packages build demo bench polling test conformance
	$(configure)
	$(compile) --target ferry ferry-preload ferry-api ferry-esca
	$(PYTHON) -u -m tests.suites $(ARGS)

test-kernel:
	@scripts/install-packages build demo bench polling test guest
	$(call configure,-DFERRY_TESTS=ON)
	$(compile)
	$(PYTHON) -m tests.guest kernel $(ARGS)

test-glibc:
	@scripts/install-packages debootstrap
	$(PYTHON) -m tests.guest glibc -n $(JOBS) $(ARGS)

test-systemd: package
	@scripts/install-packages build demo bench polling test guest
	$(call configure,-DFERRY_TESTS=ON)
	$(compile) --target bench-programs
	$(PYTHON) -m tests.guest systemd $(ARGS)

bench:
	@scripts/install-packages build demo bench
	$(call configure,-DFERRY_TESTS=ON)
	$(compile) --target ferry ferry-preload ferry-api ferry-esca bench-programs runtime-servers
	$(PYTHON) -m bench $(ARGS)

bench-api:
	@scripts/install-packages build demo bench
	$(call configure,-DFERRY_TESTS=ON)
	$(compile) --target ferry ferry-preload api-probe
	$(PYTHON) -m bench.api $(ARGS)

bench-cluster:
	@scripts/install-packages build cluster
	$(configure)
	$(compile) --target ferry ferry-preload ferry-api ferry-plugin ferry-compiled
	$(PYTHON) -m bench.cluster $(ARGS)

bench-esca:
	@scripts/install-packages build demo bench esca
	$(call configure,-DFERRY_TESTS=ON)
	$(compile) --target ferry ferry-preload ferry-esca bench-programs
	$(PYTHON) -m bench.esca $(ARGS)

bench-interrupts:
	@scripts/install-packages build interrupts
	$(configure)
	$(compile) --target ferry ferry-preload ferry-api ferry-plugin ferry-compiled
	$(PYTHON) -m bench.interrupts $(ARGS)

bench-polling:
	@scripts/install-packages build demo polling
	$(call configure,-DFERRY_TESTS=ON)
	$(compile) --target ferry ferry-preload polling-programs
	$(PYTHON) -m bench.polling $(ARGS)

bench-profiler:
	@scripts/install-packages build demo bench polling test
	$(call configure,-DFERRY_TESTS=ON)
	$(compile) --target ferry ferry-preload bench-programs
	$(PYTHON) -m bench.profiler $(ARGS)

bench-scale:
	@scripts/install-packages build demo bench
	$(call configure,-DFERRY_TESTS=ON)
	$(compile) --target ferry ferry-preload ferry-api ferry-esca bench-programs
	$(PYTHON) -m bench.scale $(ARGS)

soak:
	@scripts/install-packages build demo bench
	$(call configure,-DFERRY_TESTS=ON)
	$(compile) --target ferry ferry-preload ferry-api ferry-esca bench-programs
	$(PYTHON) -m bench.soak $(ARGS)

fuzz: override BUILD := $(BUILD)/fuzz
fuzz:
	@scripts/install-packages build fuzz
	CC=clang-19 CXX=clang++-19 $(call configure,-DFERRY_FUZZ=ON -DCMAKE_BUILD_TYPE=Debug)
	$(compile) --target fuzz-readers
	mkdir -p $(BUILD)/corpus
	$(BUILD)/tests/strace/fuzz/fuzz-readers -max_total_time=120 -timeout=10 \
	  -artifact_prefix=$(BUILD)/ $(ARGS) $(BUILD)/corpus tests/strace/samples

sanitize: sanitize-trap sanitize-command sanitize-address sanitize-thread

# Programs that `ferry cc` builds have Clang's sanitizers, and so must the libraries that they use.
sanitize-address sanitize-thread: SANITIZER_FLAGS := -DCMAKE_C_COMPILER=clang-19
sanitize-%:
	@scripts/install-packages build demo bench polling test $(if $(SANITIZER_FLAGS),fuzz)
	$(call configure,-DFERRY_TESTS=ON)
	$(compile)
	$(call configure,-DFERRY_TESTS=ON -DFERRY_SANITIZE=$* $(SANITIZER_FLAGS) -B $(BUILD)/sanitize/$*)
	cmake --build $(BUILD)/sanitize/$* --parallel $(JOBS) --target sanitized
	$(PYTHON) -m tests.sanitizers $* $(BUILD)/sanitize/$* -n $(JOBS) $(ARGS)

lint: $(BUILD)/venv/installed
	@scripts/install-packages build demo bench polling test lint
	cmake -S . -B $(BUILD)/lint -G Ninja --log-level=WARNING -DFERRY_TESTS=ON \
		-DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON $(CMAKE_FLAGS)
	scripts/lint $(BUILD)

$(BUILD)/venv/installed: scripts/packages/lint-requirements.txt
	@scripts/install-packages lint
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --requirement $<
	touch $@

clean:
	rm -rf $(BUILD)
