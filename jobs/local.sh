#!/usr/bin/env bash
# usage: jobs/local.sh [DECK] [ARGUMENT]...
#
# Installs what is missing, builds for this machine, and runs the deck under mpirun here. The
# arguments go to `octopir run`. Without a deck it fetches Europe/Paris privately from the time-zone
# files, first from two servers (dpf) and then from one (inspire).
#
#   OCTOPIR_RANKS     MPI ranks (default: 2, and 4 for the first example)
#   OMP_NUM_THREADS   threads of each rank (default: an equal share of the cores)
set -euo pipefail
# shellcheck source=jobs/common.sh
source "$(dirname "$(realpath "$0")")/common.sh"

# Prints the deck's database path as this machine has it, if the deck reads the time-zone files
# and they are not in their usual place.
moved_zone_path() {
  local usual=/usr/share/zoneinfo path zones
  path=$(sed -n "s|^path *= *\"\(${usual}[^\"]*\)\".*|\1|p" "$1")
  [[ -n $path ]] || return 0
  zones=$(zone_directory) || die 4 "no time-zone files; reinstall tzdata, or set TZDIR to them"
  [[ $zones == "$usual" ]] || echo "$zones${path#"$usual"}"
}

# run DEFAULT_RANKS DECK [ARGUMENT]...
run() {
  local ranks=${OCTOPIR_RANKS:-$1} deck=$2 launcher=(mpirun) path
  path=$(moved_zone_path "$deck")
  if [[ $(mpirun --version 2>&1) == *"Open MPI"* ]]; then
    # Left to itself, Open MPI refuses more ranks than cores, ties each rank and all its threads
    # to one core, and (version 4) adds a page of its own to octopir's error message.
    launcher+=(--oversubscribe --bind-to none)
    export OMPI_MCA_orte_execute_quiet=1
  fi
  say "octopir run $deck, on $ranks MPI rank(s)"
  OMPI_MCA_mpi_yield_when_idle=$((ranks > cores)) "${launcher[@]}" -np "$ranks" \
    "$build_dir/bin/octopir" run "$deck" ${path:+--set "database.path=$path"} "${@:3}"
}

run_examples() {
  run 4 "$root/inputs/zones-dpf.toml" "$@"
  echo
  run 2 "$root/inputs/zones-inspire.toml" "$@"
}

# Both examples read the same files, and would say the same things about them.
drop_repeated_warnings() {
  local line shown=$'\n'
  while IFS= read -r line || [[ -n $line ]]; do
    [[ $line != 'octopir: warning: '* || $shown != *$'\n'"$line"$'\n'* ]] || continue
    printf '%s\n' "$line"
    shown+=$line$'\n'
  done
}

deck=
case ${1--} in
  -h | --help) usage ;;
  -*)
    for argument; do
      [[ $argument != -o* && $argument != --output* ]] ||
        die 2 "the two examples cannot share one results file; name a deck first, or drop -o"
    done
    ;;
  *)
    deck=$1
    shift
    [[ -f $deck ]] || die 2 "$deck: no such deck; $root/inputs has examples"
    ;;
esac
[[ ${OCTOPIR_RANKS:-1} =~ ^[1-9][0-9]*$ ]] ||
  die 2 "OCTOPIR_RANKS is '$OCTOPIR_RANKS'; give a whole number from 1"

"$root/jobs/dependencies.sh"
use_conda_environment
"$root/jobs/build.sh" --this-machine --target octopir
use_mpi_on_one_machine

if [[ -n $deck ]]; then
  run 2 "$deck" "$@"
else
  { run_examples "$@" 2>&1 >&3 3>&- | drop_repeated_warnings >&2; } 3>&1
fi
