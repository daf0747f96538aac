# For `elba experiment NAME --launcher cluster/slurm.yaml`: a job for each cell, in AI2-THOR, on
# nodes without internet. For the twin, leave `python` out.
format_version: 1
python: cluster/with-x .venv/bin/python
parameters:  # submitit's; add slurm_partition or slurm_account if your cluster needs them
  timeout_min: 2880
  gpus_per_node: 1
  cpus_per_task: 12
  mem_gb: 48
  slurm_array_parallelism: 8
  slurm_setup: [export HF_HUB_OFFLINE=1]
