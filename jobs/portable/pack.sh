#!/usr/bin/env bash
# usage: jobs/portable/pack.sh PROGRAM ARCHIVE.tar.gz
#
# Packs a built octopir with its libraries and Open MPI's launcher, for a machine that has only the
# C and C++ runtimes. `jobs/build.sh --target portable` calls it, having built for every GPU.
set -euo pipefail
# shellcheck source=jobs/common.sh
source "$(dirname "$(realpath "$0")")/../common.sh"

[[ ${1-} != -h && ${1-} != --help ]] || usage
(($# == 2)) || die 2 "name the program and the archive; see --help"
program=$1 archive=$(realpath -m "$2")
[[ -f $program && -x $program ]] || die 2 "$program: no such program"
if ! have orterun || ! have ompi_info; then
  die 4 "the archive holds Open MPI 4, and no orterun is on PATH; build it on Debian 12 or the like"
fi

# What one host needs. Those for networks would bring most of the weight, and those for batch
# systems would try to leave the host.
plugins=(allocator_{basic,bucket} bml_r2 btl_{self,vader} coll_{basic,inter,libnbc,self,tuned}
  errmgr_default_{app,hnp} ess_{hnp,pmi,singleton} filem_raw grpcomm_direct iof_hnp odls_default
  oob_tcp op_avx plm_isolated 'pmix_*3x' pmix_isolated pml_ob1 reachable_weighted regx_fwd
  rmaps_{ppr,round_robin} rml_oob routed_{direct,radix} rtc_hwloc schizo_{ompi,orte} shmem_mmap
  state_{app,hnp})
# The node's own C runtime must match its loader, and its C++ runtime the NCCL that it may have.
runtimes='^(/usr)?/lib(64)?/([^/]+/)?(lib(c|m|dl|rt|util|pthread|resolv|gcc_s|stdc\+\+)\.so|ld-)'

scratch=$(mktemp -d "$archive.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
top=$scratch/octopir-portable
mkdir -p "$top"/{bin,libexec,lib/openmpi,lib/pmix,share/openmpi,share/octopir,share/doc}

mpi_path() { ompi_info --path "$1" --parsable | sed -n "s/^path:$1://p"; }

originals=("$program" "$(type -P orterun)")
strip -o "$top/libexec/octopir" "$program"
cp "${originals[1]}" "$top/libexec/mpirun"
plugin_folder=$(mpi_path pkglibdir)
for plugin in "${plugins[@]}"; do
  for file in "$plugin_folder"/mca_$plugin.so; do
    [[ -f $file ]] || continue # it may be compiled in
    originals+=("$file")
    cp "$file" "$top/lib/openmpi/"
  done
done
cp "$(mpi_path pkgdatadir)"/help-*.txt "$top/share/openmpi/"

needed=$(ldd "${originals[@]}")
! grep 'not found' <<<"$needed" >&2 || die 4 "these libraries are missing; load the build's modules"
# Of two libraries with one name, the program's own comes first, as it would be loaded first.
mapfile -t libraries < <(sed -n 's/.* => \(.*\) (0x.*/\1/p' <<<"$needed" | awk -F / '!seen[$NF]++' |
  grep -vE "$runtimes")
cp --dereference "${libraries[@]}" "$top/lib/"

# The libraries' licences ask for their notices to travel with them. libarchive may be in the program.
if have dpkg-query; then
  mapfile -t files < <(realpath "${libraries[@]}" "${originals[1]}")
  for package in libarchive-dev $({ dpkg-query -S "${files[@]}" "${files[@]#/usr}" || true; } 2>/dev/null | cut -d: -f1); do
    notice=/usr/share/doc/$package/copyright
    [[ ! -f $notice ]] || install -D -m 644 "$notice" "$top/share/licences/$package"
  done
fi

install "$root/jobs/portable/start.sh" "$top/bin/octopir"
install "$root/jobs/portable/start.sh" "$top/bin/mpirun"
install "$root/jobs/portable/gpu-check.sh" "$top/bin/octopir-gpu-check"
cp -r "$root/inputs" "$top/share/octopir/"
cp -r "$root/docs" "$root/README.md" "$top/share/doc/"

tar -czf "$scratch/archive" --owner=0 --group=0 --sort=name -C "$scratch" octopir-portable
mv "$scratch/archive" "$archive"
say "Made $archive: $(($(stat -c %s "$archive") / 1000000)) MB"
