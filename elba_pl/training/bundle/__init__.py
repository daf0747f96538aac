"""Weight bundles: their files, and those that ship with the package."""
