#!/bin/sh
# bin/octopir and bin/mpirun of the portable archive: starts the program of the same name in
# libexec/, with the archive's libraries. Unless it is reached by a link, it needs only the shell.
self=$0
[ ! -L "$self" ] || self=$(readlink -f "$self")
case $self in */*) ;; *) self=./$self ;; esac
top=$(CDPATH='' cd -P "${self%/*}/.." && pwd) || exit 4
case $top in *[:\;]*)
  echo "octopir: error: libraries cannot be loaded from a path with ':' or ';'; move $top" >&2
  exit 4
  ;;
esac

export LD_LIBRARY_PATH="$top/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
export PATH="$top/bin${PATH:+:$PATH}" # so that `mpirun octopir` finds this one

# Open MPI, PMIx and hwloc would look for plug-ins and settings where they were built, and there a
# node may have those of another version.
export OPAL_PKGLIBDIR="$top/lib/openmpi" OPAL_PKGDATADIR="$top/share/openmpi" OPAL_SYSCONFDIR="$top/etc"
export PMIX_MCA_mca_base_component_path="$top/lib/pmix" HWLOC_PLUGINS_PATH="$top/lib/hwloc"
export PMIX_MCA_pcompress_base_silence_warning=1 # it compresses only what goes between hosts

# One host, which may be a container: no remote shell, no daemon beside a lone rank, no reading of
# other processes' memory, and perhaps no user but root.
export OMPI_MCA_plm=isolated OMPI_MCA_ess_singleton_isolated=1 PMIX_MCA_gds=hash
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

# Left to itself, mpirun refuses more ranks than cores, and ties a rank's threads to one core.
export OMPI_MCA_rmaps_base_oversubscribe="${OMPI_MCA_rmaps_base_oversubscribe-1}"
export OMPI_MCA_hwloc_base_binding_policy="${OMPI_MCA_hwloc_base_binding_policy-none}"

exec "$top/libexec/${self##*/}" "$@"
