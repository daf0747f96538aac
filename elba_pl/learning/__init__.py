"""What the four learned modules share: batching, optimisation and pretrained models."""
