"""What the learned modules share: batching, optimisation and pretrained models."""
