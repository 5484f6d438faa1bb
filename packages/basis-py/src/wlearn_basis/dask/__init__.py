"""Basis models on Dask arrays and DataFrames, under whichever scheduler is current."""

from ._fit import fit
from ._predict import predict

__all__ = ["fit", "predict"]
