# What the set-up, test and CI scripts share. Source it; it changes nothing by itself.
# shellcheck shell=bash disable=SC2034

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
build_dir=$(realpath -m "${OCTOPIR_BUILD_DIR:-$root/build/release}")
conda_link=$root/build/env                                # present if this checkout uses conda-forge
cores=$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc) # nproc would obey those two
test_modules=h5py,pandas,matplotlib,pytest,xdist

say() { printf '==> %s\n' "$*" >&2; }

# die STATUS MESSAGE, with octopir's own statuses: 2 for bad usage, 4 for the environment.
die() {
  printf '%s: error: %s\n' "${0##*/}" "${*:2}" >&2
  exit "$1"
}

have() { command -v "$1" >/dev/null; }

# Prints the comment at the top of the running script, and ends it.
usage() {
  sed -n '2,/^[^#]/s/^# \?//p' "$0"
  exit 0
}

# Runs a command, and shows the end of its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1 </dev/null) && return
  tail -n 100 <<<"$output" >&2
  return 1
}

has_apt() { ((EUID == 0)) && have apt-get; }

# Prints those of the given Debian packages that are not installed.
apt_missing() {
  local installed package
  installed=$(dpkg-query -W -f '${db:Status-Status}:${Package}\n' "$@" 2>/dev/null || true)
  for package; do
    grep -qxF "installed:$package" <<<"$installed" || echo "$package"
  done
}

# Installs the Debian packages that are missing. Returns 1 if this release does not carry them all.
apt_install() {
  local missing
  mapfile -t missing < <(apt_missing "$@")
  ((${#missing[@]})) || return 0
  has_apt || die 4 "missing packages; as root, run: apt-get install ${missing[*]}"
  say "Installing with apt: ${missing[*]}"
  quietly apt-get update || say "Going on with the package lists that apt has"
  # Every release has cmake: if apt cannot find that either, the fault is not the release's.
  if ! apt-get -s install "${missing[@]}" &>/dev/null && apt-get -s install cmake &>/dev/null; then
    return 1
  fi
  DEBIAN_FRONTEND=noninteractive quietly apt-get -o DPkg::Lock::Timeout=300 install -y \
    --no-install-recommends "${missing[@]}" || die 4 "apt failed; its message is above"
}

# Whether this checkout takes its libraries from conda-forge, but not its compiler and MPI.
has_conda_libraries() { [[ -d $conda_link && ! -e $conda_link/bin/g++ ]]; }

# Makes the build find this checkout's conda-forge environment, if it has one. Conda's own
# activation is not used, because it adds compiler flags for old processors.
use_conda_environment() {
  [[ -d $conda_link ]] || return 0
  local prefix
  prefix=$(realpath "$conda_link")
  if ! has_conda_libraries; then
    export PATH=$prefix/bin:$PATH CMAKE_PREFIX_PATH=$prefix CC=$prefix/bin/gcc CXX=$prefix/bin/g++
  else
    export PATH=$PATH:$prefix/bin CMAKE_PREFIX_PATH=$prefix${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
    # These libraries need a newer libstdc++ than most sites' compilers have, and theirs also serves
    # an older compiler's code. -L links it. An RPATH then loads it, where the linker's default, a
    # RUNPATH, would lose to the LD_LIBRARY_PATH that the compiler's module sets.
    export LDFLAGS="-L$prefix/lib -Wl,-rpath,$prefix/lib,--disable-new-dtags${LDFLAGS:+ $LDFLAGS}"
  fi
}

# python_with MODULES prints an interpreter that can import them. The first python3 on PATH often
# cannot see the system's packages.
python_with() {
  local python
  for python in python3 /usr/bin/python3 "$conda_link/bin/python3"; do
    "$python" -c "import $1" 2>/dev/null && command -v "$python" && return
  done
  return 1
}

# Prints the directory of the time-zone files.
zone_directory() {
  local directory
  for directory in ${TZDIR:+"$TZDIR"} /usr/share/zoneinfo "$conda_link/share/zoneinfo"; do
    [[ -f $directory/Europe/Paris ]] && realpath "$directory" && return
  done
  return 1
}

# Lets Open MPI 4 or 5 start on one machine, be it a bare container. The user's own settings win.
use_mpi_on_one_machine() {
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  # Shared memory alone: looking for a fabric takes time, and warns where there is none.
  export OMPI_MCA_pml=${OMPI_MCA_pml-ob1} OMPI_MCA_btl=${OMPI_MCA_btl-self,vader}
  # Containers often forbid reading another process's memory.
  export OMPI_MCA_btl_vader_single_copy_mechanism=${OMPI_MCA_btl_vader_single_copy_mechanism-none}
  # Version 4 insists on finding a remote shell, even when it will start none.
  have ssh || export OMPI_MCA_plm_rsh_agent=false
}
