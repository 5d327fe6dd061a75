#!/usr/bin/env bash
# Runs a command beside a one-node Slurm of its own, to try the profile without a cluster. As root, on Debian:
#   apt-get install slurmctld slurmd slurm-client munge
#   ./run.sh profiles/slurm/one-node.sh snakemake --profile profiles/slurm toy \
#     --slurm-status-command squeue --slurm-init-seconds-before-status-checks 2
set -euo pipefail

# Snakemake's jobs look for the configuration here alone.
conf=/etc/slurm/slurm.conf
if [ -e $conf ]; then
  echo "$conf exists, so this machine has a Slurm already." >&2
  exit 1
fi

state=$(mktemp -d)
chmod 755 "$state"
trap 'kill $(jobs -p); wait; rm -rf "$state" $conf' EXIT

# The rules declare memory for hundreds of hours of speech, so the node claims more than it has.
cat >$conf <<CONF
ClusterName=one-node
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket=$state/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$state
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
SlurmctldLogFile=$state/slurmctld.log
SlurmdLogFile=$state/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=localhost CPUs=8 RealMemory=64000
PartitionName=main Nodes=localhost Default=YES State=UP
CONF

mungekey --create --keyfile="$state/munge.key"
munged --foreground --force --key-file="$state/munge.key" --socket="$state/munge.socket" \
  --pid-file="$state/munged.pid" --seed-file="$state/munged.seed" 2>"$state/munged.log" &
sleep 1
slurmctld -D >/dev/null 2>&1 &
slurmd -D -N localhost >/dev/null 2>&1 &
timeout 60 srun true || { cat "$state"/*.log; exit 1; }
"$@"
