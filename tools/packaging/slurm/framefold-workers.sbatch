#!/bin/bash
# Usage: sbatch [--array=1-16] [--cpus-per-task=8] framefold-workers.sbatch [OPTION OF `framefold worker`...]
# FRAMEFOLD_BROKER, FRAMEFOLD_KEY and FRAMEFOLD_BROKER_KEY come from sbatch's environment.
#SBATCH --job-name=framefold --requeue

# With exec, the SIGTERM of scancel or of the time limit reaches the worker, which then hands its jobs back.
exec framefold worker -j "${SLURM_CPUS_PER_TASK:-1}" --exit-when-idle 300 "$@"
