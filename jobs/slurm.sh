# What the job scripts share: the site's settings, srun, and stopping and requeueing. It never
# builds. A script sources it, calls `begin "$@"`, and then `run_deck` once or more.
# shellcheck shell=bash

say() { printf '%s: %s\n' "${SLURM_JOB_NAME:-octopir}" "$*" >&2; }

die() {
  say "error: $*"
  exit 2
}

# Sets `results`, the file to write, and `arguments`, all the others of `octopir run`.
read_arguments() {
  # Jobs that start together must not choose the same name. A requeued job keeps its number.
  results=octopir-${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}.h5
  arguments=()
  local existing=()
  while (($#)); do
    case $1 in
      -o | --output)
        (($# > 1)) || die "$1 needs a file's name"
        results=$2
        shift
        ;;
      --output=*) results=${1#*=} ;;
      -o*) results=${1#-o} ;;
      --force | --resume) existing+=("$1") ;;
      *) arguments+=("$1") ;;
    esac
    shift
  done
  if ((${SLURM_RESTART_COUNT:-0} > 0)); then existing=(--resume); fi
  arguments+=("${existing[@]}")
}

# begin DECK [ARGUMENT OF octopir run]...
begin() {
  enter_job
  (($#)) || die "no deck; name one after the script, as in: sbatch jobs/cpu.sbatch DECK"
  read_arguments "$@"
  place_ranks
}

# Takes the site's settings, and listens for the time limit's warning.
enter_job() {
  set -eo pipefail # not -u: module systems read unset variables
  [[ -n $SLURM_JOB_ID ]] || die "this is a Slurm job: submit it with sbatch, or use jobs/local.sh"
  # The time limit's warning comes to this shell alone. srun hands it on to the ranks.
  trap 'warned=1; kill -USR1 $step 2>/dev/null || true' USR1
  warned='' step='' progressed=''
  # shellcheck source=jobs/site.sh
  source "${OCTOPIR_SITE:-jobs/site.sh}"
  command -v "$OCTOPIR" >/dev/null || die "$OCTOPIR is not built; run jobs/build.sh on a login node"
  # Beside the results, for want of scratch space: a home directory is small, and may be read-only.
  [[ -n $OCTOPIR_CACHE$XDG_CACHE_HOME ]] || export OCTOPIR_CACHE=$PWD/octopir-cache
}

# Sets `srun`, the command that starts the ranks. For GPUs, it adds to `arguments`.
place_ranks() {
  nodes=$SLURM_JOB_NUM_NODES
  ranks=${SLURM_NTASKS:-$((nodes * ${SLURM_NTASKS_PER_NODE:-1}))}
  ranks_per_node=$(((ranks + nodes - 1) / nodes))

  # srun gives each rank its own cores, and OpenMP then fixes one thread to each of them. Some
  # versions of srun do not inherit --cpus-per-task, and would give each rank one core.
  export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1}
  export OMP_PLACES=${OMP_PLACES:-cores} OMP_PROC_BIND=${OMP_PROC_BIND:-close}
  srun=(srun --cpus-per-task="$OMP_NUM_THREADS" --cpu-bind=cores
    --distribution=block --kill-on-bad-exit)
  if asked_for_gpus; then use_gpus; fi
}

# No variable tells: --gres sets none of its own, nor does --gpus-per-task from Slurm 23.11 on, and
# --exclusive is given a node's GPUs unasked. The job's record has every kind of request.
asked_for_gpus() {
  [[ -n $SLURM_JOB_GPUS$SLURM_GPUS_ON_NODE$SLURM_GPUS ]] || return
  local record
  record=$(scontrol show job "$SLURM_JOB_ID") || die "scontrol cannot say if the job asked for GPUs"
  grep -qE '^ *TresPer(Job|Node|Socket|Task)=.*gpu' <<<"$record"
}

# A job that pays for GPUs fails if it cannot use them. Each rank sees all those of its node, as
# NCCL needs for direct transfers between them, and picks one by its place on the node.
use_gpus() {
  [[ ${srun[-1]} != --gpu-bind=none ]] || return 0
  srun+=(--gpu-bind=none)
  arguments+=(--set run.device=cuda)
}

# Checks the deck on the job's ranks. Sets `plan`, the prediction as JSON, `cases`, and `servers`,
# the numbers of servers that the cases have, in increasing order.
# shellcheck disable=SC2034
examine_deck() {
  plan=$("${srun[@]}" "$OCTOPIR" run "${arguments[@]}" --dry-run --json)
  cases=$(grep -c '^ *"case": ' <<<"$plan")
  mapfile -t servers < <(sed -n 's/^ *"servers": \([0-9]*\),\?$/\1/p' <<<"$plan" | sort -nu)
}

job_is_running() {
  [[ $(squeue --noheader --jobs="$SLURM_JOB_ID" --format='%A %T') == *"$SLURM_JOB_ID RUNNING"* ]]
}

requeue() {
  scontrol requeue "${SLURM_ARRAY_JOB_ID:+${SLURM_ARRAY_JOB_ID}_}${SLURM_ARRAY_TASK_ID:-$SLURM_JOB_ID}"
}

# Runs a command that the time limit's warning is handed on to, and returns its status.
run_warnable() {
  local status
  "$@" &
  step=$!
  # A signal ends the wait, though not the step. The shell remembers the status for the next.
  until wait "$step" || ! kill -0 "$step" 2>/dev/null; do :; done
  wait "$step" && status=0 || status=$?
  step=''
  return "$status"
}

# Slurm runs a requeued job again from the top. One that ended no case would do so for ever.
requeue_or_give_up() {
  if ! job_is_running; then
    say "stopped: the job was cancelled, preempted or out of time"
  elif [[ -z $progressed ]]; then
    say "stopped before any case ended, and so not requeued; ask for more --time"
  elif requeue; then
    say "requeued, to run the cases that are missing"
  else
    say "Slurm refused to requeue; submit again with -o ${results@Q} --resume"
  fi
  exit 75
}

# run_step PROGRESS WHERE COMMAND...
# Runs a command that stops on SIGUSR1 with status 75, and then requeues. It has made progress if
# what `PROGRESS WHERE` prints has changed.
run_step() {
  local before status=75
  before=$("$1" "$2" 2>/dev/null) || true
  if [[ -z $warned ]]; then run_warnable "${@:3}" && status=0 || status=$?; fi
  [[ $("$1" "$2" 2>/dev/null) == "$before" ]] || progressed=1
  if ((status == 75)) || [[ -n $warned && $status -gt 128 ]]; then requeue_or_give_up; fi
  return "$status"
}

checksum() { cksum -- "$1"; }

# run_deck RESULTS [OPTION OF srun]...
run_deck() {
  run_step checksum "$1" "${srun[@]}" "${@:2}" "$OCTOPIR" run "${arguments[@]}" --output="$1"
}

# Runs the deck on one rank for each server, then on twice as many and so on, up to all of the
# job's. OCTOPIR_RANKS="2 6 12" chooses other counts. Each count fills nodes one after another.
scale_up() {
  local counts=() count group=${servers[-1]} status=0
  [[ $plan != *'"run.ranks":'* ]] || die "the deck chooses its own ranks; use jobs/cpu.sbatch"
  read -ra counts <<<"$OCTOPIR_RANKS"
  if ((${#counts[@]} == 0)); then
    ((ranks >= 2 * group)) || die "$group server(s) need $((2 * group)) ranks to scale; the job has $ranks"
    for ((count = group; count <= ranks - group; count *= 2)); do counts+=("$count"); done
    counts+=("$((ranks - ranks % group))")
  fi
  for count in "${counts[@]}"; do
    [[ $count =~ ^[1-9][0-9]{0,8}$ && $count -le $ranks ]] ||
      die "OCTOPIR_RANKS has '$count'; give numbers from 1 to the job's $ranks ranks"
  done
  # A count that fails, as the smallest may for want of memory, does not stop the others.
  for count in "${counts[@]}"; do
    run_deck "${results%.h5}-ranks$count.h5" --ntasks="$count" \
      --nodes="$(((count + ranks_per_node - 1) / ranks_per_node))" \
      --ntasks-per-node="$((count < ranks_per_node ? count : ranks_per_node))" || status=$?
  done
  return "$status"
}
