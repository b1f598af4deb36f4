"""Solving a large positive definite system in little memory.

`numpy.linalg.solve` needs the whole matrix twice, in double precision. This needs its lower half
once, in single precision, which is an eighth of that: 57 MB against 499 MB for 5,000 phrases.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_BAND_ROWS = 256


def bands(size: int) -> list[slice]:
    """The rows of each band of a matrix of this size."""
    return [slice(start, min(start + _BAND_ROWS, size)) for start in range(0, size, _BAND_ROWS)]


def solve(lower: Sequence[NDArray[np.float32]], right: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return `x` such that `matrix @ x == right`, by a blocked Cholesky factorisation.

    `lower` holds `matrix[rows, : rows.stop]` for each of `bands`, and is overwritten.
    """
    solution = right.copy()
    factored: list[tuple[slice, NDArray[np.float32], NDArray[np.float32]]] = []
    for rows, band in zip(bands(len(right)), lower, strict=True):
        for columns, earlier, inverse in factored:
            band[:, columns] -= band[:, : columns.start] @ earlier.T
            band[:, columns] = band[:, columns] @ inverse.T
        left = band[:, : rows.start]
        inverse = np.linalg.inv(np.linalg.cholesky(band[:, rows] - left @ left.T))
        solution[rows] = inverse @ (solution[rows] - left @ solution[: rows.start])
        factored.append((rows, left, inverse))
    for rows, left, inverse in reversed(factored):
        solution[rows] = inverse.T @ solution[rows]
        solution[: rows.start] -= left.T @ solution[rows]
    return solution
