"""Calls into the C engine, which basis and symbolic models make alike."""
