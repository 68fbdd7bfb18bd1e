#!/usr/bin/env bash
# Weak scaling: database.records_per_rank on more and more ranks, into octopir-JOB-ranksR.h5.
#
#   source jobs/site.sh
#   sbatch --exclusive --nodes=N jobs/weak.sbatch DECK [ARGUMENT OF octopir run]...
#
# R doubles from one rank for each server up to all the job's. OCTOPIR_RANKS="2 6 12" overrides it.
#SBATCH --job-name=octopir-weak
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --cpus-per-task=4
#SBATCH --threads-per-core=1
#SBATCH --time=00:30:00
#SBATCH --requeue --open-mode=append --signal=B:USR1@30

# Slurm runs a copy of this script, so the shared part cannot be found beside it.
shared=$(dirname "${OCTOPIR_SITE:-jobs/site.sh}")/slurm.sh
[[ -f $shared ]] || { echo "error: no $shared; source jobs/site.sh before sbatch" >&2 && exit 2; }
# shellcheck source=jobs/slurm.sh
source "$shared"

begin "$@"
examine_deck
[[ $plan == *'_per_rank":'* ]] ||
  die "the database does not grow with the ranks; add --set database.records_per_rank=N"
scale_up
