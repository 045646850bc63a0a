"""A quadratic objective under linear constraints, by SLSQP with the exact gradient and Jacobian.

SLSQP starts from a unit Hessian; the variables are changed so that this is the true one, and a
problem then takes a few iterations instead of a hundred.
"""

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.optimize import minimize

from ...core.arrays import Floats

_MM = 1000.0
_GIVE_MM = 0.002
_NEAR_MM = 1.0


def least_quadratic(hessian: Floats, pull: Floats, jacobian: Floats, bound: Floats, settled: Floats) -> Floats:
    """Minimise `x @ hessian @ x / 2 - pull @ x` with `jacobian @ x >= bound`.

    `x` begins with the `settled` values, and the rest of it is returned. Few constraints ever bind, and SLSQP's cost
    grows with their number. So it is given those that nearly bind, and is run again with more if it breaks another.
    """
    old, new = slice(len(settled)), slice(len(settled), None)
    bound = bound - jacobian[:, old] @ settled
    binding = jacobian[:, new].any(axis=1)
    jacobian, bound = jacobian[binding, new], bound[binding]

    factor = cholesky(hessian[new, new], lower=True)
    ideal: Floats = cho_solve((factor, True), pull[new] - hessian[new, old] @ settled)
    margin = _MM * (jacobian @ ideal - bound) + _GIVE_MM
    watched, detour = np.zeros(len(margin), bool), np.zeros(len(ideal))
    while ((left := margin + jacobian @ detour)[~watched] < 0).any():
        watched |= left < _NEAR_MM
        # The shortest way lies in the span of the constraints' normals, so that is all that SLSQP has to search.
        basis, normals = np.linalg.qr(solve_triangular(factor, jacobian[watched].T, lower=True))
        detour = solve_triangular(factor.T, basis @ _shortest(normals.T, margin[watched]))
    return ideal + detour / _MM


def _shortest(jacobian: Floats, margin: Floats) -> Floats:
    """Return the shortest `y` with `margin + jacobian @ y >= 0`."""
    result = minimize(
        lambda y: (y @ y / 2, y),
        np.zeros(jacobian.shape[1]),
        jac=True,
        method="SLSQP",
        constraints={"type": "ineq", "fun": lambda y: margin + jacobian @ y, "jac": lambda _: jacobian},
        options={"maxiter": 20, "ftol": 1e-4},
    )
    return np.asarray(result.x, dtype=float)
