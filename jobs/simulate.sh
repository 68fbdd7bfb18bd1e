#!/usr/bin/env bash
# usage: jobs/simulate.sh DIRECTORY [CLUSTER.toml]
#
# Plays the engine's exchanges on a simulated cluster, with SimGrid, and writes a table and plots of
# strong and weak scaling to DIRECTORY. It then finds the smallest cluster that meets a target. The
# cluster is jobs/simulation/cluster.toml unless you give your own. It takes a few minutes on a core.
set -euo pipefail
# shellcheck source=jobs/common.sh
source "$(dirname "$(realpath "$0")")/common.sh"

[[ ${1-} != -h && ${1-} != --help ]] || usage
(($# == 1 || $# == 2)) || die 2 "name a directory for the results, as in: jobs/simulate.sh simulated"
deck=${2:-$root/jobs/simulation/cluster.toml}
[[ -f $deck ]] || die 2 "$deck: no such file; start from a copy of $root/jobs/simulation"

if ! have smpirun; then
  has_apt || die 4 "SimGrid is missing; load its module, or install libsimgrid-dev"
  apt_install libsimgrid-dev || die 4 "apt has no libsimgrid-dev; install SimGrid from simgrid.org"
fi
modules=h5py,pandas,matplotlib
use_conda_environment
if python_with $modules >/dev/null; then
  "$root/jobs/dependencies.sh"
else
  "$root/jobs/dependencies.sh" --tests
fi
use_conda_environment
python=$(python_with $modules) || die 4 "no Python has $modules; run: pip install $root/postproc"
# An argument makes CMake look again, since SimGrid may have come after the first build.
"$root/jobs/build.sh" --target octopir-simulate -USIMGRID_LIBRARY

PYTHONPATH=$root/postproc/src${PYTHONPATH:+:$PYTHONPATH} \
  exec "$python" -m octopir.simulation "$build_dir/bin/octopir-simulate" "$deck" "$1"
