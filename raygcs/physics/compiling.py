"""How loops over cells are compiled.

Numba's cache notices a change only in a function's own file, so none calls another file's.
"""

from numba import njit

compiled = njit(cache=True, fastmath=True, error_model="numpy", nogil=True)
inlined = njit(inline="always", fastmath=True, error_model="numpy")
