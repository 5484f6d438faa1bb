"""WLRN files: the bundle, and safe writing."""
