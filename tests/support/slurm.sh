#!/usr/bin/env bash
# usage: tests/support/slurm.sh DIRECTORY
#
# Runs a Slurm of two nodes on this host, whose cores, memory and two GPUs each are only names,
# until standard input ends. It prints "ready" once jobs can start. Clients need
# SLURM_CONF=DIRECTORY/slurm.conf, and `nsenter --net --target` of this process.
#
# It needs root. Its own network, process and mount namespaces keep it from any other Slurm and
# from the host's ports, and end every daemon and job when it ends.
set -euo pipefail
PATH=$PATH:/usr/sbin
(($$ == 1)) || exec unshare --net --pid --mount-proc --kill-child bash "$0" "$@"

cd "$1"
chmod 755 .
mkdir state spool-n{1,2} tmp-n{1,2}
mount -t tmpfs tmpfs /dev/shm
echo "127.0.0.1 localhost $HOSTNAME n1 n2" >hosts
mount --bind hosts /etc/hosts
ip link set lo up
# The resolver finds nothing on a host with only 127.0.0.1. The second address is not on lo, so
# that Open MPI has a single way between two ranks.
ip link add spare type veth peer name spare-peer
ip address add 192.0.2.1/32 dev spare

mknod gpu0 c 1 3 # Slurm hands out only character devices
mknod gpu1 c 1 5
echo "Name=gpu File=$PWD/gpu[0-1]" >gres.conf
export SLURM_CONF=$PWD/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=octopir
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$PWD/munge.socket,cred_expire=5
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool-%n
TmpFS=$PWD/tmp-%n
SlurmctldPidFile=$PWD/controller.pid
SlurmdPidFile=$PWD/%n.pid
SlurmctldLogFile=$PWD/controller.log
SlurmdLogFile=$PWD/%n.log
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=DEFAULT CPUs=32 RealMemory=65536 Gres=gpu:2
NodeName=n[1-2] NodeHostname=localhost NodeAddr=127.0.0.1 Port=[17001-17002]
PartitionName=all Nodes=ALL Default=YES State=UP
END

mungekey --create --keyfile="$PWD/munge.key"
munged --force --key-file="$PWD/munge.key" --socket="$PWD/munge.socket" \
  --pid-file="$PWD/munge.pid" --log-file="$PWD/munge.log" --seed-file="$PWD/munge.seed"
slurmctld -c
# PMIx finds a node's ranks by its host name. With a shared one, MPI_Init can crash.
for node in n1 n2; do unshare --uts sh -c "hostname $node && slurmd -N $node"; done
until [[ $(sinfo --noheader --states=idle --format=%D) == 2 ]]; do
  ((SECONDS < 60)) || { tail -n 5 ./*.log >&2 && exit 1; }
  sleep 0.2
done
echo ready
cat >/dev/null
