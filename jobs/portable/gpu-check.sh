#!/bin/sh
# bin/octopir-gpu-check of the portable archive. Until it has found a GPU, it needs only the shell.
set -u

usage() {
  printf '%s\n' "usage: octopir-gpu-check [-o REPORT] [--force] [--mebibytes N] [--seconds N] [PART]...

Checks and times every GPU kernel, then every scheme that has GPU code: with its database resident
on the GPU and streamed, on one rank and on two. All that they print goes into one report.

  PART            only this: 'kernels', or the name of a scheme
  -o REPORT       the report (default: octopir-gpu-check.txt)
  --force         replace a report that exists
  --mebibytes N   the database of the fast schemes; the slow ones take less (default: 1024)
  --seconds N     the time for all of it; what is left by then fails (default: 450)

The status is 0 if all is well, 3 if a result is wrong, and 4 if there is no GPU or a step failed."
}

die() {
  printf 'octopir-gpu-check: error: %s\n' "$2" >&2
  exit "$1"
}

require_number() {
  case $2 in '' | 0* | *[!0-9]* | ???????*) die 2 "$1 takes a number from 1 to 999999" ;; esac
}

# A scheme, the bytes of its records, and the fraction of --mebibytes that it has time for.
schemes='chor:256:1 dpf:256:1 goldberg:256:1 simplepir:256:1 inspire:256:1 xpir:65536:4
  aguilar-gaborit:1024:8 ntru:256:256 dj-hybrid:64:4096 dj-tree:64:4096'

report=octopir-gpu-check.txt parts='' force='' mebibytes=1024 seconds=450
while [ $# -gt 0 ]; do
  case $1 in
    -h | --help) usage && exit ;;
    --force) force=yes ;;
    -o) report=${2-} && [ -n "$report" ] || die 2 "-o needs a file's name" && shift ;;
    --mebibytes) require_number "$1" "${2-}" && mebibytes=$2 && shift ;;
    --seconds) require_number "$1" "${2-}" && seconds=$2 && shift ;;
    *)
      known=''
      for entry in kernels $schemes; do [ "$1" != "${entry%%:*}" ] || known=yes; done
      [ -n "$known" ] || die 2 "'$1' is no option, and no scheme with GPU code; see --help"
      parts="$parts $1"
      ;;
  esac
  shift
done
[ -n "$force" ] || [ ! -e "$report" ] || die 2 "$report exists; add --force, or name another with -o"

self=$0
[ ! -L "$self" ] || self=$(readlink -f "$self")
case $self in */*) bin=${self%/*} ;; *) bin=. ;; esac
octopir=$bin/octopir

why=$("$octopir" bench gpu-read --mebibytes 1 2>&1 >/dev/null)
case $why in *"no GPU"*) die 4 "nothing was checked: ${why##*octopir: error: }" ;; esac

work=$(mktemp -d) || exit 4
trap 'rm -rf "$work"' EXIT
trap 'exit 75' HUP INT TERM
export OCTOPIR_CACHE="$work/cache" # a scheme's four runs share one set-up, and leave nothing behind
date -u '+octopir-gpu-check, %F %T UTC' >"$report" || die 4 "cannot write $report"
deadline=$(($(date +%s) + seconds)) status=0 failures=0

# Where the loader knows no NCCL, PyTorch's packages may have brought one.
if [ -z "${OCTOPIR_NCCL-}" ] && ! /sbin/ldconfig -p 2>/dev/null | grep -qF libnccl.so.2; then
  nccl=$(python3 -c 'import nvidia.nccl as n; print(list(n.__path__)[0])' 2>/dev/null)/lib/libnccl.so.2
  [ ! -f "$nccl" ] || export OCTOPIR_NCCL="$nccl"
fi
export OCTOPIR_NCCL_SECONDS="${OCTOPIR_NCCL_SECONDS:-30}"

# step TITLE COMMAND...
# No step gets more than a third of the time, so that one that hangs does not cost all the others.
step() {
  title=$1 left=$((deadline - $(date +%s))) result=124
  shift
  printf '\n==> %s\n' "$title" >>"$report"
  if [ "$left" -gt 0 ]; then
    timeout --foreground -k 5 $((3 * left > seconds ? (seconds + 2) / 3 : left)) "$@" >>"$report" 2>&1 </dev/null
    result=$?
  fi
  case $result in
    0) verdict=passed ;;
    3) verdict=WRONG status=3 ;;
    124) verdict='FAILED, out of time' ;;
    *) verdict="FAILED with status $result" ;;
  esac
  [ "$result" = 0 ] || failures=$((failures + 1)) status=$((status == 3 ? 3 : 4))
  printf '%s: %s\n' "$title" "$verdict" | tee -a "$report"
}

# scheme NAME RECORD_BYTES FRACTION
scheme() {
  records=$((mebibytes * 1048576 / $3 / $2))
  records=$((records < 64 ? 64 : records))
  for ranks in 1 2; do
    for place in resident streamed; do
      cap=
      [ $place = resident ] || cap=--set=run.gpu_memory_bytes=$((records * $2 / 4))
      lookups=4 # the fast schemes have time for a large batch, once
      [ "$3$ranks$place" != 11resident ] || lookups=64
      # NCCL takes two ranks on one GPU only from different hosts, so once it is told that they are.
      hosts=
      [ "$ranks$place" != 2streamed ] || hosts='NCCL_HOSTID=octopir-$$'
      step "$1, $place, $ranks rank(s)" "$bin/mpirun" -np $ranks \
        /bin/sh -c "$hosts"' exec "$@"' sh "$octopir" run \
        "$bin/../share/octopir/inputs/gpu-check.toml" -o "$work/results.h5" --force \
        --set "scheme.name=$1" --set "database.records=$records" --set "database.record_bytes=$2" \
        --set "query.random=$lookups" --set "sweep.query.batch=[1, $lookups]" ${cap:+"$cap"}
    done
  done
}

wanted() { case "${parts:- $1} " in *" $1 "*) ;; *) return 1 ;; esac }

if wanted kernels; then step kernels "$octopir" bench --gpu --mebibytes "$mebibytes"; fi
for entry in $schemes; do
  sizes=${entry#*:}
  if wanted "${entry%%:*}"; then scheme "${entry%%:*}" "${sizes%:*}" "${sizes#*:}"; fi
done

echo "$failures step(s) failed. The report is $report"
exit $status
