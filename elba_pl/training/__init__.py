"""Training the learned modules into weight bundles."""
