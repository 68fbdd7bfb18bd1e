#!/usr/bin/env bash
# usage: jobs/build.sh [--this-machine] [--target NAME]... [CMAKE_ARGUMENT]...
#
# Builds build/release/bin/octopir, and installs nothing. On a cluster, load the site's compiler
# and MPI first. Arguments such as -DOCTOPIR_TESTS=ON go to CMake, which remembers them.
#
# With a CUDA toolkit it builds for every kind of GPU, since a login node has none of its own.
# --this-machine is for a quick first build: only for the GPUs here, if any.
# It changes nothing in a tree that was configured without it.
#
#   CC, CXX                      the compilers
#   OCTOPIR_BUILD_DIR            another build tree
#   CMAKE_BUILD_PARALLEL_LEVEL   compilers at once (default: one per core, at most 16)
#
# `--target portable`, alone, makes octopir-portable.tar.gz, for a machine with nothing installed.
set -euo pipefail
# shellcheck source=jobs/common.sh
source "$(dirname "$(realpath "$0")")/common.sh"

# Prints the CMake argument that builds for this machine's GPUs, or for none.
gpus_here() {
  local kinds
  kinds=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null) || kinds=
  # The kernels need 7.5. Anything after 9.0 runs that one's PTX, whatever the toolkit's age.
  kinds=$(awk '$1 + 0 >= 7.5 { print ($1 < 9 ? $1 * 10 : 90) }' <<<"$kinds" | sort -u | paste -sd ';')
  if [[ -n $kinds ]]; then
    echo "-DCMAKE_CUDA_ARCHITECTURES=${CUDAARCHS:-$kinds}"
  else
    echo -DOCTOPIR_CUDA=OFF
  fi
}

targets=()
options=()
this_machine=
while (($#)); do
  case $1 in
    -h | --help) usage ;;
    --this-machine) this_machine=yes ;;
    --target)
      (($# > 1)) || die 2 "--target needs a name"
      targets+=(--target "$2")
      shift
      ;;
    *) options+=("$1") ;;
  esac
  shift
done

# A compiler or a module that the user chose goes before conda-forge's compiler and MPI.
if [[ -z ${CXX-}${LOADEDMODULES-} ]] || has_conda_libraries; then use_conda_environment; fi
have cmake || die 4 "cmake is missing; load its module, or run $root/jobs/dependencies.sh"

if [[ ${targets[*]} == '--target portable' ]]; then
  have "${CUDACXX:-nvcc}" || die 4 "the portable archive needs nvcc; load CUDA's module, or set CUDACXX"
  # With no architectures named anywhere, the kernels are built for all.
  env -u CUDAARCHS bash "$0" --target octopir "${options[@]}" -DOCTOPIR_CUDA=ON \
    -UCMAKE_CUDA_ARCHITECTURES -DOCTOPIR_STATIC_LIBARCHIVE=ON
  exec "$root/jobs/portable/pack.sh" "$build_dir/bin/octopir" "$build_dir/octopir-portable.tar.gz"
fi

# CMake would go on using the compiler and the MPI that it found first, whatever is loaded now.
toolchain="$(type -P "${CXX:-c++}" || echo "${CXX-}"), $(type -P mpicxx || echo "no mpicxx"), $root"
if has_conda_libraries; then toolchain+=", $(realpath "$conda_link")"; fi
if [[ -f $build_dir/toolchain && $(<"$build_dir/toolchain") != "$toolchain" ]]; then
  say "The compiler, the MPI, the libraries or the checkout's path has changed: configuring afresh"
  rm -rf "$build_dir"/{CMakeCache.txt,CMakeFiles,build.ninja,Makefile}
fi

# The file `narrowed` holds the choice of GPUs that --this-machine made, for a later build to undo.
narrowed=
if [[ -f $build_dir/narrowed && -f $build_dir/CMakeCache.txt ]]; then
  [[ -z $this_machine ]] || narrowed=$(gpus_here)
  if [[ $narrowed != "$(<"$build_dir/narrowed")" ]]; then
    options=(-UOCTOPIR_CUDA -UCMAKE_CUDA_ARCHITECTURES ${narrowed:+"$narrowed"} "${options[@]}")
  fi
elif [[ -n $this_machine && ! -f $build_dir/CMakeCache.txt ]]; then
  narrowed=$(gpus_here)
  options=("$narrowed" "${options[@]}")
fi

if [[ ! -f $build_dir/CMakeCache.txt ]]; then
  say "Building in $build_dir; the first time takes some minutes"
  if have ninja; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
  if have ccache; then export CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER-ccache}; fi
fi
if ((${#options[@]})) || [[ ! -f $build_dir/build.ninja && ! -f $build_dir/Makefile ]]; then
  mkdir -p "$build_dir"
  echo "$toolchain" >"$build_dir/toolchain"
  rm -f "$build_dir/narrowed"
  [[ -z $narrowed ]] || echo "$narrowed" >"$build_dir/narrowed"
  quietly cmake -S "$root" -B "$build_dir" "${options[@]}" ||
    die 4 "CMake failed, as shown above; docs/building.md lists what octopir needs"
fi

export CCACHE_BASEDIR=${CCACHE_BASEDIR-$root} # so that checkouts share the cache
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$((cores < 16 ? cores : 16))}
build=(cmake --build "$build_dir" "${targets[@]}")
[[ -t 2 ]] || build=(quietly "${build[@]}") # on a terminal, Ninja's progress takes one line
"${build[@]}" >&2 || die 4 "the build failed, as shown above"
