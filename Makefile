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

# $(call prepare,LISTS OF PACKAGES,CMAKE TARGETS). With no targets it builds all.
define prepare
@scripts/install-packages $(1)
$(call configure,-DFERRY_TESTS=ON)
$(compile) $(if $(2),--target $(2))
endef

.PHONY: all install package demo lint clean
.PHONY: test test-release test-kernel test-glibc test-systemd conformance soak fuzz sanitize
.PHONY: bench bench-api bench-cluster bench-esca bench-everyday bench-interrupts bench-polling
.PHONY: bench-profiler bench-scale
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
	$(call prepare,demo,product bench-programs)
	$(PYTHON) -m bench --only nginx-small --seconds 10 --no-control --no-files $(ARGS)

test:
	$(call prepare,test)
	$(PYTHON) -m pytest -n $(JOBS) $(ARGS)

test-release:
	@scripts/install-packages release
	$(MAKE) test ARGS='$(wildcard tests/install/test_*.py) tests/install/release_checks.py $(ARGS)'

conformance:
	@scripts/install-packages test conformance
	$(MAKE) all
	$(PYTHON) -u -m tests.suites $(ARGS)

test-kernel:
	$(call prepare,test guest)
	$(PYTHON) -m tests.guest kernel $(ARGS)

test-glibc:
	@scripts/install-packages debootstrap
	$(PYTHON) -m tests.guest glibc -n $(JOBS) $(ARGS)

test-systemd: package
	$(call prepare,test guest,product bench-programs)
	$(PYTHON) -m tests.guest systemd $(ARGS)

bench:
	$(call prepare,bench,product bench-programs runtime-servers)
	$(PYTHON) -m bench $(ARGS)

bench-api:
	$(call prepare,bench,product api-probe)
	$(PYTHON) -m bench.api $(ARGS)

bench-cluster:
	@scripts/install-packages build cluster
	$(MAKE) all
	$(PYTHON) -m bench.cluster $(ARGS)

bench-esca:
	$(call prepare,bench esca,product bench-programs)
	$(PYTHON) -m bench.esca $(ARGS)

bench-everyday: all
	$(PYTHON) -m bench.everyday $(ARGS)

bench-interrupts:
	@scripts/install-packages build interrupts
	$(MAKE) all
	$(PYTHON) -m bench.interrupts $(ARGS)

bench-polling:
	$(call prepare,polling,product polling-programs)
	$(PYTHON) -m bench.polling $(ARGS)

bench-profiler:
	$(call prepare,test,product bench-programs)
	$(PYTHON) -m bench.profiler $(ARGS)

bench-scale:
	$(call prepare,bench,product bench-programs)
	$(PYTHON) -m bench.scale $(ARGS)

soak:
	$(call prepare,bench,product bench-programs)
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
	$(call prepare,test $(if $(SANITIZER_FLAGS),fuzz))
	$(call configure,-DFERRY_TESTS=ON -DFERRY_SANITIZE=$* $(SANITIZER_FLAGS) -B $(BUILD)/sanitize/$*)
	cmake --build $(BUILD)/sanitize/$* --parallel $(JOBS) --target sanitized
	$(PYTHON) -m tests.sanitizers $* $(BUILD)/sanitize/$* -n $(JOBS) $(ARGS)

lint: $(BUILD)/venv/installed
	@scripts/install-packages test lint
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
