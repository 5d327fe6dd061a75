"""The number of threads that NumPy's BLAS and Kaldi's start with."""

# Cores are shared out by file or by job, and further threads would fight over them.
# The libraries read these variables once, as they are loaded.
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
