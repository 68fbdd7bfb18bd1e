#!/usr/bin/env bash
# usage: jobs/dependencies.sh [--libraries] [--tests]
#
# Provides what octopir needs, and with --tests what its tests need too. As root it installs
# Debian or Ubuntu packages. Otherwise it uses what the system and the loaded modules provide, and
# if that is not enough, a conda-forge environment in a user directory.
#
#   --libraries   for a cluster: takes the libraries from conda-forge, and leaves the compiler and
#                 MPI to the site. The checkout remembers this choice
#   OCTOPIR_ENV   that directory (default: env, or libraries, in ~/.local/share/octopir)
set -euo pipefail
# shellcheck source=jobs/common.sh
source "$(dirname "$(realpath "$0")")/common.sh"

# The recipe in jobs/spack has the same libraries.
apt_packages=(g++ cmake ninja-build libopenmpi-dev openmpi-bin libgmp-dev libntl-dev libhdf5-dev
  libssl-dev libcli11-dev libtomlplusplus-dev libfmt-dev nlohmann-json3-dev libmicrohttpd-dev
  libcurl4-openssl-dev libarchive-dev zlib1g-dev libutf8proc-dev libxxhash-dev pkg-config tzdata)
conda_toolchain=(gcc gxx binutils openmpi)
conda_packages=(cmake ninja gmp ntl 'hdf5=1.14.*=nompi*'
  openssl cli11 tomlplusplus fmt nlohmann_json libmicrohttpd libcurl libarchive zlib libutf8proc
  xxhash pkg-config tzdata)
tests=OFF
kind='env' # of conda-forge environment, and its folder's name: "libraries" has no toolchain
if has_conda_libraries; then kind=libraries; fi

for argument; do
  case $argument in
    --tests) tests=ON ;;
    --libraries) kind=libraries ;;
    -h | --help) usage ;;
    *) die 2 "unknown argument '$argument'; see --help" ;;
  esac
done
if [[ $tests == ON ]]; then
  apt_packages+=(libgtest-dev libgmock-dev hdf5-tools openssl python3-h5py python3-pandas
    python3-matplotlib python3-pytest python3-pytest-xdist ieee-data unicode-data wamerican
    libsimgrid-dev)
  conda_packages+=(gtest gmock h5py pandas matplotlib-base pytest pytest-xdist)
fi
[[ $kind == libraries ]] || conda_packages+=("${conda_toolchain[@]}")

# CMake is the judge of the libraries, so that modules count wherever they put them.
system_suffices() {
  [[ -z $(apt_missing "${apt_packages[@]}") ]] && return
  have cmake && have mpirun && zone_directory >/dev/null || return
  if [[ $tests == ON ]]; then
    have h5dump && python_with "$test_modules" >/dev/null || return
  fi
  local scratch status=0
  scratch=$(mktemp -d)
  if ! cmake -S "$root" -B "$scratch" -DOCTOPIR_TESTS=$tests &>"$scratch/log"; then
    status=1
    say "This system lacks something that octopir needs:"
    grep -m 1 -A 2 '^CMake Error' "$scratch/log" >&2
  fi
  rm -rf "$scratch"
  return $status
}

choose_conda_prefix() {
  if [[ -d $conda_link && $kind == env ]] || has_conda_libraries; then
    prefix=$(realpath "$conda_link")
    return
  fi
  prefix=$(realpath -m "${OCTOPIR_ENV:-${XDG_DATA_HOME:-$HOME/.local/share}/octopir/$kind}")
  # conda-forge's compilers do not work from a path with spaces.
  [[ $prefix == *[[:space:]]* ]] || return 0
  local private=/var/tmp/octopir-$EUID
  mkdir -m 700 "$private" 2>/dev/null || true
  [[ -z ${OCTOPIR_ENV-} && -O $private && ! -L $private ]] ||
    die 4 "conda-forge cannot be installed in '$prefix'; set OCTOPIR_ENV to a path without spaces"
  prefix=$private/$kind
}

# Installs conda-forge's micromamba in the directory $1, through rattler, which is the conda
# project's library for that and which pip can fetch.
fetch_micromamba() {
  local python scratch=$1/scratch
  if has_apt; then python_with pip >/dev/null || apt_install python3-pip; fi
  python=$(python_with pip) ||
    die 4 "libraries are missing. On Debian or Ubuntu, run: sudo ${0@Q} --tests" \
      $'\nWithout root, put micromamba, mamba, conda or a python3 with pip on PATH. Then try again.'
  say "Installing micromamba in $1, by way of the Python package py-rattler"
  rm -rf "$scratch"
  quietly "$python" -m pip install --only-binary :all: --target "$scratch" py-rattler==0.28.0 ||
    die 4 "pip failed; install micromamba, mamba or conda, and try again"
  PYTHONPATH=$scratch quietly "$python" -c '
import asyncio, sys, rattler
async def main():
    system = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], ["micromamba"], virtual_packages=system)
    await rattler.install(packages, sys.argv[1], show_progress=False)
asyncio.run(main())' "$scratch/env" || die 4 "cannot fetch micromamba; install it, and try again"
  # Taken out of its environment, it trusts the system's certificates, a site's proxy among them.
  mv "$scratch/env/bin/micromamba" "$1/"
  rm -rf "$scratch"
}

install_conda_packages() {
  local own=$prefix-micromamba tool verb=create
  tool=$(type -P micromamba mamba conda | head -n 1) || true
  if [[ -z $tool ]]; then
    tool=$own/micromamba
    [[ -x $tool ]] || fetch_micromamba "$own"
  fi
  [[ -f $prefix/conda-meta/history ]] && verb=install
  say "Installing from conda-forge in $prefix: ${conda_packages[*]}"
  MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$own} quietly "$tool" $verb -y -p "$prefix" \
    --override-channels -c conda-forge "${conda_packages[@]}" ||
    die 4 "${tool##*/} failed; its message is above"
}

provide_from_conda() {
  local prefix
  choose_conda_prefix
  [[ $kind == env || ! -e $prefix/bin/g++ ]] ||
    die 2 "$prefix has a compiler and an MPI of its own; set OCTOPIR_ENV to another directory"
  local record=$prefix/octopir-packages # written last, so an interrupted installation is repeated
  if [[ ! -f $record ]] || grep -qvxFf "$record" < <(printf '%s\n' "${conda_packages[@]}"); then
    install_conda_packages
    printf '%s\n' "${conda_packages[@]}" >>"$record"
  fi
  [[ $conda_link -ef $prefix ]] || { mkdir -p "$root/build" && ln -sfn "$prefix" "$conda_link"; }
}

if [[ ! -d $conda_link && $kind == env ]]; then
  if has_apt; then
    apt_install "${apt_packages[@]}" && exit
    say "This release's packages are not enough"
  fi
  system_suffices && exit
fi
provide_from_conda
