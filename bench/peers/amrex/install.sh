#!/bin/sh
# Usage: install.sh PREFIX
# Debian has no AMReX, so this makes a conda environment with conda-forge's build and the compiler that it needs.
set -eu

[ ! -e "$1/include/AMReX.H" ] || exit 0
if ! command -v micromamba >/dev/null; then
  echo "There is no micromamba to install AMReX with, so the benchmarks will run without it."
  exit 0
fi
prefix=$(realpath -m "$1")  # the compiler writes it into each program as the place of its libraries
echo "Installing AMReX and its compiler with micromamba, into $prefix"
micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
  'amrex=26.10=nompi_dp*' gxx_linux-64=15 || echo "That failed, so the benchmarks will run without AMReX."
