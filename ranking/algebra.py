"""The linear algebra of the Elo fit, on the graph of who has played whom."""

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.sparse.linalg import cg

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


class Graph:
    """Edges between nodes that count from 0. An edge may come more than once."""

    def __init__(self, first: Indices, second: Indices) -> None:
        self._size = int(max(first.max(), second.max())) + 1
        cells = np.minimum(first, second) * self._size + np.maximum(first, second)
        distinct, self._edge_of = np.unique(cells, return_inverse=True)
        self._rows, self._columns = np.divmod(distinct, self._size)

    def laplacian(self, weights: Floats) -> sparse.csr_array:
        """With a weight for each edge. Node 0 is held fixed, so it has no row or column."""
        cells = np.bincount(self._edge_of, weights), (self._rows, self._columns)
        upper = sparse.csr_array(cells, shape=(self._size, self._size))
        edges = upper + upper.T
        return sparse.csr_array(sparse.diags_array(edges.sum(axis=1)) - edges)[1:, 1:]


def solve(matrix: sparse.csr_array, target: Floats) -> Floats:
    solution, _ = cg(matrix, target, rtol=1e-4, M=sparse.diags_array(1 / matrix.diagonal()))
    return np.asarray(solution, dtype=float)


def standard_errors(
    curvature: sparse.csr_array, spread: sparse.csr_array, wanted: Indices
) -> Floats:
    """The roots of the wanted diagonal entries of inverse(curvature) spread inverse(curvature)."""
    size, count = curvature.shape[0], len(wanted)
    if not count:
        return np.zeros(0)
    # Single precision halves the time and memory of a large ladder, if it is well connected.
    single = size > 2000 and solve(curvature, curvature.diagonal()).max() < 1e4
    precision = np.float32 if single else np.float64
    basis = _smaller_basis(curvature, wanted)
    dense = (basis.T @ curvature @ basis).astype(precision).toarray(order="F")
    factor, _ = linalg.cho_factor(dense, lower=True, overwrite_a=True, check_finite=False)
    # With the wanted nodes last, the first of the two triangular solves is only a corner.
    halfway = np.zeros((len(factor), count), precision, order="F")
    halfway[-count:] = linalg.solve_triangular(
        factor[-count:, -count:], np.eye(count, dtype=precision), lower=True, check_finite=False
    )
    solved = linalg.solve_triangular(
        factor, halfway, trans="T", lower=True, overwrite_b=True, check_finite=False
    )
    basis, spread = basis.astype(precision), spread.astype(precision)
    variances = []
    # Few columns at a time, so that they stay in the processor's cache.
    for start in range(0, count, 64):
        sensitivity = basis @ solved[:, start : start + 64]
        variances.append((sensitivity * (spread @ sensitivity)).sum(axis=0, dtype=float))
    errors: Floats = np.sqrt(np.concatenate(variances).clip(0))
    return errors


def _smaller_basis(laplacian: sparse.csr_array, wanted: Indices) -> sparse.csr_array:
    """Every node in terms of fewer, with the wanted ones last. The work above is cubic in them.

    A node that is not wanted is exactly the weighted mean of its neighbours, so it can be left
    out as long as they stay.
    """
    free = np.ones(laplacian.shape[0], bool)
    free[wanted] = False
    left_out = np.zeros_like(free)
    for node in np.argsort(np.diff(laplacian.indptr), kind="stable"):
        if free[node]:
            left_out[node] = True
            free[laplacian.indices[laplacian.indptr[node] : laplacian.indptr[node + 1]]] = False
    kept = np.append(np.setdiff1d(np.flatnonzero(~left_out), wanted), wanted)
    means = sparse.diags_array(left_out / laplacian.diagonal()) @ laplacian
    return sparse.csr_array(sparse.eye_array(len(free)) - means)[:, kept]
