"""The linear algebra of the Elo and points fits, on the graph of which players have met."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.sparse.linalg import cg

from ranking.plain_algebra import Edges, Vector

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

# The next step of Newton's method corrects the error of this one, so a rough solution is enough.
_SOLVER_TOLERANCE = 1e-4
# A linear model is solved only once, so its solution must be right to the published decimal.
_EXACT_TOLERANCE = 1e-10
# Above this many nodes, single precision is used, which halves the time and the memory...
_SINGLE_PRECISION_MIN_SIZE = 2000
# ...unless the matrix is ill-conditioned. Single precision has 7 digits, and this leaves 3.
_SINGLE_PRECISION_MAX_CONDITION = 1e4
# The factor's entries for distant nodes would decay to subnormal numbers, which make some
# processors 20 times slower. So every pair is joined by this weight, too small to change a result.
_MIN_SINGLE_PRECISION_ENTRY = 1e-12
# This many columns are multiplied at a time, so that they stay in the processor's cache.
_COLUMNS_PER_BLOCK = 64


class Graph:
    """An undirected graph whose nodes count from 0. An edge may be given more than once."""

    def __init__(self, first: Indices, second: Indices) -> None:
        self._size = int(max(first.max(), second.max())) + 1
        cells = np.minimum(first, second) * self._size + np.maximum(first, second)
        distinct_cells, self._cell_by_edge = np.unique(cells, return_inverse=True)
        self._rows, self._columns = np.divmod(distinct_cells, self._size)

    def laplacian(self, weights: Floats) -> sparse.csr_array:
        """Return the weighted Laplacian. Node 0 is fixed, so its row and column are left out."""
        cells = np.bincount(self._cell_by_edge, weights), (self._rows, self._columns)
        upper = sparse.csr_array(cells, shape=(self._size, self._size))
        adjacency = upper + upper.T
        return sparse.csr_array(sparse.diags_array(adjacency.sum(axis=1)) - adjacency)[1:, 1:]


class Laplacian:
    """A faster `plain_algebra.Laplacian`, with the same methods."""

    def __init__(self, edges: Edges, size: int) -> None:
        self._size = size
        self._matrix = self._build_matrix(edges)

    def solve(self, target: Vector) -> Vector:
        return [0.0, *solve(self._matrix, np.array(target[1:]), _EXACT_TOLERANCE).tolist()]

    def compute_sandwich_errors(self, covariance: Edges, nodes: Sequence[int]) -> Vector:
        rows = np.array(nodes, np.intp) - 1
        errors = compute_sandwich_errors(self._matrix, self._build_matrix(covariance), rows)
        return list(errors.tolist())

    def _build_matrix(self, edges: Edges) -> sparse.csr_array:
        # An edge with no weight gives the matrix its full size.
        first, second, weights = np.array([*edges, (0, self._size - 1, 0)], float).T
        return Graph(first.astype(np.intp), second.astype(np.intp)).laplacian(weights)


def solve(matrix: sparse.csr_array, target: Floats, tolerance: float = _SOLVER_TOLERANCE) -> Floats:
    """Solve `matrix @ x = target` by conjugate gradients, with a Jacobi preconditioner."""
    preconditioner = sparse.diags_array(1 / matrix.diagonal())
    solution, _ = cg(matrix, target, rtol=tolerance, M=preconditioner)
    return np.asarray(solution, dtype=float)


def compute_sandwich_errors(
    hessian: sparse.csr_array, gradient_covariance: sparse.csr_array, nodes: Indices
) -> Floats:
    """Return the Huber-White (sandwich) standard errors of these nodes.

    They are the square roots of the diagonal of inverse(H) C inverse(H), where H is the Hessian
    and C is the covariance of the gradient. H is inverted by Cholesky factorisation.
    """
    count = len(nodes)
    if not count:
        return np.zeros(0)
    precision = np.float32 if _is_single_precision_enough(hessian) else np.float64
    basis = _build_reduced_basis(hessian, nodes)
    reduced = (basis.T @ hessian @ basis).astype(precision).toarray(order="F")
    if precision is np.float32:
        reduced -= _MIN_SINGLE_PRECISION_ENTRY
    cholesky, _ = linalg.cho_factor(reduced, lower=True, overwrite_a=True, check_finite=False)
    # The requested nodes come last, so forward substitution needs only the last rows and columns.
    forward = np.zeros((len(cholesky), count), precision, order="F")
    forward[-count:] = linalg.solve_triangular(
        cholesky[-count:, -count:], np.eye(count, dtype=precision), lower=True, check_finite=False
    )
    inverse_columns = linalg.solve_triangular(
        cholesky, forward, trans="T", lower=True, overwrite_b=True, check_finite=False
    )
    basis, covariance = basis.astype(precision), gradient_covariance.astype(precision)
    variances = []
    for start in range(0, count, _COLUMNS_PER_BLOCK):
        block = basis @ inverse_columns[:, start : start + _COLUMNS_PER_BLOCK]
        variances.append((block * (covariance @ block)).sum(axis=0, dtype=float))
    errors: Floats = np.sqrt(np.concatenate(variances).clip(0))
    return errors


def _is_single_precision_enough(laplacian: sparse.csr_array) -> bool:
    if laplacian.shape[0] <= _SINGLE_PRECISION_MIN_SIZE:
        return False
    # Within a factor of 2, this is the condition number of the matrix scaled by its diagonal.
    condition = solve(laplacian, laplacian.diagonal()).max()
    return bool(condition < _SINGLE_PRECISION_MAX_CONDITION)


def _build_reduced_basis(laplacian: sparse.csr_array, nodes: Indices) -> sparse.csr_array:
    """Express every node in terms of a subset that ends with `nodes` (Kron reduction).

    Factorisation takes cubic time, so fewer nodes save much work. In the columns of the inverse
    that are needed, any other node is exactly the weighted mean of its neighbours. So it can be
    eliminated if they are all kept. Nodes with the fewest neighbours are eliminated first.
    """
    can_eliminate = np.ones(laplacian.shape[0], bool)
    can_eliminate[nodes] = False
    eliminated = np.zeros_like(can_eliminate)
    for node in np.argsort(np.diff(laplacian.indptr), kind="stable"):
        if can_eliminate[node]:
            eliminated[node] = True
            neighbours = laplacian.indices[laplacian.indptr[node] : laplacian.indptr[node + 1]]
            can_eliminate[neighbours] = False
    kept = np.append(np.setdiff1d(np.flatnonzero(~eliminated), nodes), nodes)
    eliminated_rows = sparse.diags_array(eliminated / laplacian.diagonal()) @ laplacian
    return sparse.csr_array(sparse.eye_array(len(eliminated)) - eliminated_rows)[:, kept]


# The name and argument names from release 0.1, kept for programs that use them.
def standard_errors(
    curvature: sparse.csr_array, spread: sparse.csr_array, wanted: Indices
) -> Floats:
    return compute_sandwich_errors(curvature, spread, wanted)
