# Your cluster's settings, and the only file here that you should need to edit. Source it before
# jobs/build.sh and sbatch. Each job sources it again, so that it runs with what it was built with.
# shellcheck shell=bash

# The compiler and MPI, and CUDA for GPUs. For the other libraries, run this once on a login node:
#   jobs/dependencies.sh --libraries
# module load gcc openmpi cuda

# sbatch reads these. Its own options override them.
# export SBATCH_ACCOUNT=my-project
# export SBATCH_PARTITION=compute

# Hints and prepared rows take up to 16 GiB, which is too much for a home directory. Where the site
# sets no SCRATCH, name a directory of your own that every node sees, or jobs use ./octopir-cache.
if [[ -n ${SCRATCH-} ]]; then export OCTOPIR_CACHE=${OCTOPIR_CACHE:-$SCRATCH/octopir-cache}; fi

# How srun introduces the ranks to each other: one of `srun --mpi=list` that your MPI supports.
# Open MPI takes pmix, and MPICH usually pmi2.
export SLURM_MPI_TYPE=${SLURM_MPI_TYPE:-pmix}

# Where jobs find this file, and the program: the one built in this checkout, or else on PATH.
OCTOPIR_SITE=$(realpath "${BASH_SOURCE[0]:-$0}")
if [[ -z ${OCTOPIR-} ]]; then
  OCTOPIR=octopir
  if [[ -f ${OCTOPIR_SITE%/*/*}/CMakeLists.txt ]]; then
    OCTOPIR=${OCTOPIR_BUILD_DIR:-${OCTOPIR_SITE%/*/*}/build/release}/bin/octopir
  fi
fi
export OCTOPIR_SITE
