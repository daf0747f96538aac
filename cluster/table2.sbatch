#!/usr/bin/env bash
# Table 2 in AI2-THOR: a job for each test split, with both seeds, on nodes without internet.
# Submit it from the repository's root, after the steps in docs/thor.md. A job that runs out
# of time resumes when it is submitted again. For a job for each cell, see cluster/slurm.yaml.
#SBATCH --job-name=elba-table2
#SBATCH --array=0-1
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=12
#SBATCH --mem=48G
#SBATCH --time=48:00:00
#SBATCH --output=table2-%a.log
set -euo pipefail

splits=(divided_test_seen divided_test_unseen)
export HF_HUB_OFFLINE=1

exec cluster/with-x .venv/bin/elba experiment table2 --preset paper --sim thor \
  --data data/teach --weights runs/paper --split "${splits[SLURM_ARRAY_TASK_ID]}"
