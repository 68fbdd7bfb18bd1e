#!/usr/bin/env bash
# usage: tests/run.sh [--full] [--mpi NAME] [CMAKE_ARGUMENT]...
#        tests/run.sh --sanitize [CMAKE_ARGUMENT]...
#
# Installs what is missing, builds, and runs the tests.
#
#   --full       adds the slow tests and the fuzzer, and runs the usual tests under the sanitizers
#   --mpi NAME   builds and tests with mpich or openmpi5, in a build tree of its own
#   --sanitize   runs only the unit tests, under AddressSanitizer and UndefinedBehaviorSanitizer
set -euo pipefail
# shellcheck source=jobs/common.sh
source "$(dirname "$(realpath "$0")")/../jobs/common.sh"

mode=usual
options=()
other_mpi=
while (($#)); do
  case $1 in
    --full | --sanitize) mode=${1#--} ;;
    --mpi) other_mpi=${2-?} && shift ;;
    -h | --help) usage ;;
    -D*) options+=("$1") ;;
    *) die 2 "unknown argument '$1'; see --help" ;;
  esac
  shift || true
done

failed=()
early='^unit|^emulation.2-' # the tests that --sanitize runs
slow_when_sanitized='Noise.*:*Slab*:*EncryptedRows:*AtDepth4' # and those that it leaves to --full

build() { OCTOPIR_BUILD_DIR=$build_dir "$root/jobs/build.sh" "${options[@]}" "$@"; }

run_ctest() {
  say "C++ tests in $build_dir"
  ctest --test-dir "$build_dir" --output-on-failure --no-tests=error "$@" ||
    failed+=("ctest in $build_dir")
}

run_pytest() {
  say "Python tests of $build_dir/bin/octopir"
  # One worker more than the cores, since many tests wait for mpirun or Slurm.
  (cd "$root" && OCTOPIR=$build_dir/bin/octopir "$python" -m pytest -q \
    --numprocesses $((cores < 8 ? cores + 1 : 8)) --dist loadfile "$@") ||
    failed+=("pytest on $build_dir")
}

"$root/jobs/dependencies.sh" --tests
if [[ $mode == full ]] && has_apt; then
  apt_install qemu-user || say "No qemu-user: the tests on older processors will be skipped"
  apt_install clang libclang-rt-dev libomp-dev || say "No Clang with libFuzzer in this release"
  apt_install chromium || say "No Chromium: the tests of the example page will be skipped"
  apt_install git python3-venv
fi
use_conda_environment
if [[ -n $other_mpi ]]; then
  # shellcheck source=tests/support/other_mpi.sh
  source "$root/tests/support/other_mpi.sh"
  use_other_mpi "$other_mpi"
  build_dir+=-$other_mpi
fi
use_mpi_on_one_machine
python=$(python_with "$test_modules") || die 4 "no python3 with $test_modules"
TZDIR=$(zone_directory) || die 4 "no time-zone files; reinstall tzdata, or set TZDIR to them"
export TZDIR OMP_WAIT_POLICY=passive # the tests start more threads than there are cores

if [[ $mode != sanitize ]]; then
  [[ $mode == usual ]] || export OCTOPIR_FULL=1
  build -DOCTOPIR_TESTS=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
  run_ctest --parallel "$cores"
  run_pytest
fi

if [[ $mode != usual ]]; then
  unset OCTOPIR_FULL
  build_dir+=-sanitize
  targets=(--target test_emulation --target test_fuzz)
  for folder in "$root"/tests/unit/*/; do targets+=(--target "test_$(basename "$folder")"); done
  build --preset sanitize "${targets[@]}"
  [[ $mode == full ]] || export GTEST_FILTER=-$slow_when_sanitized
  run_ctest --parallel "$cores" --tests-regex "$early"
fi

if [[ $mode == full ]]; then
  if have "${FUZZ_CXX:-clang++}"; then
    "$root/tests/fuzz/run.sh" || failed+=("fuzzing")
  else
    say "No clang++: skipping the fuzzer"
  fi
  build
  export ASAN_OPTIONS=detect_leaks=0 # Open MPI leaks
  run_ctest --exclude-regex "$early"
  run_pytest tests/cli
fi

((${#failed[@]} == 0)) || die 1 "failed: $(printf '%s; ' "${failed[@]}")see above"
say "All tests passed"
