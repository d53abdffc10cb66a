# Short names for the CMake presets. On Debian, each first installs the packages that it lacks.
#
#   make test               the tests, with the CUDA kernels under an emulator
#   make demo               a hot plate and a projection, with pictures
#   make bench [FILTER=re]  fluidpde beside its peers; FILTER picks benchmarks by name, such as poisson/3d-128
#   make test-sanitize      the tests under ASan and UBSan
#   make test-cuda          the CUDA tests, compiled by nvcc and run if there is a GPU
#   make clean

JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
FILTER ?= .
MAKEFLAGS += --no-print-directory

example_packages := libcli11-dev libpng-dev
test_packages := $(example_packages) doctest-dev libeigen3-dev
bench_packages := libbenchmark-dev libeigen3-dev liblapacke-dev libopenblas-dev libhypre-dev libopenmpi-dev openmpi-bin

.PHONY: test test-sanitize test-cuda demo bench clean packages-for-test packages-for-example packages-for-bench

test test-sanitize test-cuda: preset = $(@:test-%=%)
test test-sanitize test-cuda: packages-for-test
	cmake --preset $(preset)
	cmake --build --preset $(preset) --parallel $(JOBS)
	ctest --preset $(preset) --parallel $(JOBS)

demo: packages-for-example
	cmake --preset demo
	cmake --build --preset demo --parallel $(JOBS)

bench: packages-for-bench
	bench/peers/amrex/install.sh build/amrex
	cmake --preset bench -DFLUIDPDE_AMREX_PREFIX='$(CURDIR)/build/amrex'
	cmake --build --preset bench --parallel $(JOBS)
	OMP_PROC_BIND=true OPENBLAS_NUM_THREADS=1 build/bench/bench/fluidpde_bench --benchmark_filter='$(value FILTER)'

clean:
	rm -rf build

packages-for-test packages-for-example packages-for-bench: packages-for-%:
	@cmake/install-packages.sh $($*_packages)
