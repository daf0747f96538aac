"""Lightning callbacks: checkpoints, validation rollouts, and what TensorBoard shows."""
