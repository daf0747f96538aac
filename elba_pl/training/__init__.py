"""What joins the modules: presets, recipes and weight bundles."""
