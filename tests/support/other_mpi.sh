# Another MPI than the system's own, for tests/run.sh --mpi. Source it after jobs/common.sh.
# shellcheck shell=bash disable=SC2154

# use_other_mpi mpich|openmpi5 installs that MPI, and puts its launcher and its compiler first on
# PATH, as a cluster's module would.
use_other_mpi() {
  local home=$root/build/$1 tool from suffix=
  case $1 in
    mpich)
      apt_install mpich libmpich-dev || die 4 "this release has no MPICH"
      from=/usr/bin suffix=.mpich
      ;;
    openmpi5)
      from=$home/env/bin
      have micromamba || die 4 "--mpi openmpi5 needs micromamba, to fetch it from conda-forge"
      [[ -x $from/mpirun ]] ||
        quietly micromamba create -y -p "$home/env" --override-channels -c conda-forge 'openmpi=5' ||
        die 4 "micromamba failed; its message is above"
      export OMPI_CXX=${CXX:-c++}
      export HWLOC_LIBXML=0 # its hwloc would find the system's older libxml2 loaded, and warn
      ;;
    *) die 2 "--mpi takes mpich or openmpi5" ;;
  esac
  mkdir -p "$home/bin"
  for tool in mpirun mpiexec mpicxx; do
    printf '#!/usr/bin/env bash\nexec %q "$@"\n' "$from/$tool$suffix" >"$home/bin/$tool"
    chmod +x "$home/bin/$tool"
  done
  export PATH=$home/bin:$PATH
  export UCX_MEM_EVENTS=no # UCX's hooks for a fabric take 0.3 s at every start
}
