#!/usr/bin/env bash
# Serves a database from the job's first node, and loads it again whenever its file changes.
#
#   source jobs/site.sh
#   sbatch [--nodes=N] jobs/serve.sbatch DB.h5 --cert PEM --private-key PEM [ARGUMENT OF octopir serve]...
#
# It listens on port 8450 of every interface, unless given --listen. While it is ready, its address
# is in octopir-JOB.url. It requeues itself before the time limit, and after any failure of a server
# that had become ready. To end it for good: scancel --signal=USR1 JOB. See docs/operating.md.
#SBATCH --job-name=octopir-serve
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=2
#SBATCH --cpus-per-task=4
#SBATCH --threads-per-core=1
#SBATCH --time=24:00:00
#SBATCH --requeue --open-mode=append --signal=B:USR1@90

# Slurm runs a copy of this script, so the shared part cannot be found beside it.
shared=$(dirname "${OCTOPIR_SITE:-jobs/site.sh}")/slurm.sh
[[ -f $shared ]] || { echo "error: no $shared; source jobs/site.sh before sbatch" >&2 && exit 2; }
# shellcheck source=jobs/slurm.sh
source "$shared"

# Passes the server's log on. When it says that it is ready, publishes where clients find it.
follow_log() {
  local line url='' host
  host=$(uname -n)
  while IFS= read -r line; do
    printf '%s\n' "$line" >&2
    case $line in
      "listening on "*) url=${line##* } ;;
      "ready: "*)
        url=${url/\/\/0.0.0.0:/\/\/$host:}
        url=${url/\/\/\[::\]:/\/\/$host:}
        echo "$url" >"$address.new" && mv -- "$address.new" "$address"
        say "clients reach this server at $url"
        ;;
    esac
  done
}

enter_job
(($#)) || die "no database; name one after the script, as in: sbatch jobs/serve.sbatch DB.h5"
arguments=("$@")
[[ " $* " == *" --watch "* ]] || arguments+=(--watch)
[[ " $* " == *" --listen"[\ =]* ]] || arguments+=(--listen 0.0.0.0:8450)
place_ranks
address=octopir-$SLURM_JOB_ID.url
rm -f -- "$address"
trap 'rm -f -- "$address"' EXIT
trap 'kill -USR2 $step 2>/dev/null || true' HUP # srun would take SIGHUP for a request to end

exec {log}> >(follow_log)
follower=$!
status=0
run_warnable "${srun[@]}" "$OCTOPIR" serve "${arguments[@]}" 2>&"$log" || status=$?
exec {log}>&-
wait "$follower" || true
if ((status > 128)); then status=4; fi # of a rank that srun killed, after another had failed

if [[ -z $warned && $status == 0 ]] || ! job_is_running; then
  exit "$status"
elif [[ ! -e $address ]]; then
  say "the server never became ready, and so is not requeued"
elif rm -- "$address" && requeue; then
  say "requeued, to serve again"
else
  say "Slurm refused to requeue; submit the job again"
fi
exit "$status"
