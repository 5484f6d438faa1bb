import os

# The reference computations are small, and BLAS threads that spin make them slower.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
