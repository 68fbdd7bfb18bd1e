#!/usr/bin/env bash
# usage: examples/web/run.sh
#
# Builds octopir and its module for the web, serves the IEEE's list of network vendors and the
# example page on this machine, and prints the page's address. Ctrl-C stops it.
#
#   OCTOPIR   a program that is built already
set -euo pipefail
# shellcheck source=jobs/common.sh
source "$(dirname "$(realpath "$0")")/../../jobs/common.sh"

case $* in
  '') ;;
  -h | --help) usage ;;
  *) die 2 "unknown argument '$*'; see --help" ;;
esac

if [[ -z ${OCTOPIR-} ]]; then
  "$root/jobs/dependencies.sh"
  "$root/jobs/build.sh" --this-machine --target octopir
fi
[[ -f /usr/share/ieee-data/oui.csv ]] || apt_install ieee-data
have python3 || apt_install python3
"$root/clients/web/build.sh"
use_mpi_on_one_machine
OCTOPIR=${OCTOPIR:-$build_dir/bin/octopir} PYTHONPATH=$root/examples exec python3 "$root/examples/web/serve.py"
