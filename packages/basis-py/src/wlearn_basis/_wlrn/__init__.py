"""WLRN files: the bundle, the names beside its payload, and safe writing."""
