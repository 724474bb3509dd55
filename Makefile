# Everything is installed into .venv and built under build/. Needs Python 3.11+ and a C++ compiler.
PYTHON ?= python3
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
VENV := $(CURDIR)/.venv
export PATH := $(VENV)/bin:$(PATH)
export CMAKE_BUILD_PARALLEL_LEVEL := $(JOBS)
export CMAKE_GENERATOR := Ninja
PY := "$(VENV)/bin/python"
CMAKE := "$(VENV)/bin/cmake"
# Where the Eigen wheel is, for machines with no Eigen of their own.
SITE = $$($(PY) -c "import sysconfig; print(sysconfig.get_path('purelib'))")
APT = apt-get -qq -o Dir::State::Lists="$$PWD/lists" -o Dir::Cache="$$PWD" -o APT::Sandbox::User=root

.PHONY: demo test examples install docs lint bench
.PRECIOUS: .venv/has-%

demo: examples .venv/has-demo
	$(PY) examples/demo.py build/penguins.lpdcs
	@echo "From C++, for a raw row with two gaps:"
	printf 'Biscoe\t47.5\t14.2\t\t4600\t\t2008\n' | build/examples/predict build/penguins.lpdcs

test: examples .venv/has-test build/doctest
	$(CMAKE) -S . -B build/cpp -DLPDCS_BUILD_TESTS=ON -DCMAKE_INCLUDE_PATH="$(CURDIR)/build/doctest/usr/include"
	$(CMAKE) --build build/cpp --target all lpdcs_loadable
	"$(VENV)/bin/ctest" --test-dir build/cpp --output-on-failure
	LPDCS_EXAMPLES="$(CURDIR)/build/examples" LPDCS_C_EXAMPLES="$(CURDIR)/build/c-examples" \
		LPDCS_LIBRARY="$(CURDIR)/build/cpp/tests/cpp/liblpdcs_loadable.so" $(PY) -m pytest -q

# Unpacks Debian's package here, which needs no root. Failing that, CMake downloads doctest.
build/doctest:
	mkdir -p $@/lists/partial
	-test -e /usr/include/doctest || ! command -v apt-get >/dev/null || (cd $@ && \
		$(APT) update && $(APT) download doctest-dev && dpkg -x doctest-dev*.deb .)
	rm -rf $@/lists

examples: install
	$(CMAKE) -S . -B build/cpp -DCMAKE_PREFIX_PATH="$(SITE)"
	$(CMAKE) --build build/cpp --target lpdcs
	$(CMAKE) --install build/cpp --prefix build/installed
	$(CMAKE) -S examples/cpp -B build/examples -DCMAKE_PREFIX_PATH="$(CURDIR)/build/installed"
	$(CMAKE) --build build/examples
	$(CMAKE) -S examples/c -B build/c-examples -DCMAKE_PREFIX_PATH="$(CURDIR)/build/installed"
	$(CMAKE) --build build/c-examples

install: .venv/has-build
	$(PY) -m pip install --quiet --no-build-isolation --editable . -Cbuild-dir=build/python \
		-Ccmake.define.CMAKE_EXPORT_COMPILE_COMMANDS=ON

docs: install .venv/has-docs
	$(PY) -m zensical build --clean --strict

# make bench DATA=folder, where the folder holds local-pool/, keel64/ and tables/.
bench: install .venv/has-bench
	$(PY) bench/accuracy.py "$(DATA)"
	$(PY) bench/speed.py "$(DATA)"
	$(CMAKE) -S . -B build/bench -DLPDCS_BUILD_BENCHMARKS=ON -DCMAKE_PREFIX_PATH="$(SITE)"
	$(CMAKE) --build build/bench
	$(PY) bench/real_tables.py "$(DATA)"

lint: install .venv/has-lint
	$(PY) -m ruff check .
	$(PY) -m ruff format --check .
	$(PY) -m mypy
	git ls-files '*.c' '*.h' '*.cpp' '*.hpp' '*.inc' | xargs "$(VENV)/bin/clang-format" --dry-run --Werror
	git ls-files 'cpp/*.cpp' | xargs -P $(JOBS) -n 1 "$(VENV)/bin/clang-tidy" --quiet -p build/python

.venv/has-%: pyproject.toml
	test -x $(PY) || $(PYTHON) -m venv .venv
	$(PY) -m pip install --quiet "pip>=25.1"
	$(PY) -m pip install --quiet --group $*
	touch $@
