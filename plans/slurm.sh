#!/bin/bash
# Runs a sweep as a Slurm job array, one shard for each task. Its arguments are those of `sweep`:
#
#   sbatch --array=1-8 --gpus=1 plans/slurm.sh plans/table-4-paper.toml --out sweeps/paper
#
# --out must be on a file system that all the nodes share and that has file locks. After a time
# limit or a failure, submit the same command again. BACKDOOR_LAB names a binary off the PATH.
#
#SBATCH --job-name=backdoor-lab
#SBATCH --array=1-4
#SBATCH --output=backdoor-lab-%A-%a.log
set -euo pipefail

: "${SLURM_ARRAY_TASK_ID:?submit this script with sbatch, as a job array}"
# An array with gaps would leave some shards to nobody.
if ((SLURM_ARRAY_TASK_MAX - SLURM_ARRAY_TASK_MIN + 1 != SLURM_ARRAY_TASK_COUNT)); then
  echo "error: give --array one range without gaps, such as 1-8" >&2
  exit 2
fi

export RAYON_NUM_THREADS="${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}"
shard="$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))/$SLURM_ARRAY_TASK_COUNT"
exec "${BACKDOOR_LAB:-backdoor-lab}" sweep --shard "$shard" "$@"
