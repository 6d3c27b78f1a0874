"""The classical emulators of the dimension-adaptive paper, as baselines for its intervals.

Each maps the prior's parameters to the fields' principal components. None sees the rock itself.
"""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import chaospy
import numpy as np
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel
from sklearn.linear_model import RidgeCV

from raygcs.schema.case import Case
from raygcs.schema.variables import TARGETS, VARIABLES, Target
from raygcs.simulation.prior import Prior
from raygcs.surrogate.spreads import Spreads
from raygcs.uncertainty.spread import Spread

COMPONENTS, DEGREE = 10, 2
NO_CROSS_TERMS = 0.01  # as chaospy's truncation norm
PENALTIES = np.geomspace(1e-3, 1e4, 15)

# From points (case, parameter) to the mean and deviation of each (case, component).
Regression = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
Method = Callable[[np.ndarray, np.ndarray], Regression]


def gaussian_process(points: np.ndarray, components: np.ndarray) -> Regression:
    kernel = 1.0 * RBF(np.ones(points.shape[1]), (0.1, 100)) + WhiteKernel(0.1, (1e-4, 10))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # a parameter that does not matter
        models = [
            GaussianProcessRegressor(kernel, normalize_y=True).fit(points, each)
            for each in components.T
        ]

    def regression(at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mean, deviation = np.stack([model.predict(at, return_std=True) for model in models], -1)
        return mean, deviation

    return regression


def polynomial_chaos(points: np.ndarray, components: np.ndarray) -> Regression:
    """Legendre polynomials. There are about as many as runs, so they are fitted with a ridge."""
    basis = chaospy.generate_expansion(DEGREE, _unit_cube(points.shape[1]), normed=True)
    # Terms of a higher degree are held back more.
    damping = np.array([0.25 ** term.exponents.sum(axis=1).max() for term in basis])
    ridge = RidgeCV(PENALTIES, alpha_per_target=True).fit(basis(*points.T).T * damping, components)
    return _certain(lambda at: ridge.predict(basis(*at.T).T * damping))


def sparse_nodes(dimensions: int) -> np.ndarray:
    """(node, parameter): Smolyak's first level. The second would need a thousand runs or more."""
    cube = _unit_cube(dimensions)
    return np.asarray(chaospy.generate_quadrature(1, cube, "clenshaw_curtis", sparse=True)[0].T)


def sparse_grid(points: np.ndarray, components: np.ndarray) -> Regression:
    """Interpolates runs at `sparse_nodes`."""
    cube = _unit_cube(points.shape[1])
    basis = chaospy.generate_expansion(DEGREE, cube, normed=True, cross_truncation=NO_CROSS_TERMS)
    weights = np.linalg.lstsq(basis(*points.T).T, components)[0]
    return _certain(lambda at: basis(*at.T).T @ weights)


@dataclass(frozen=True)
class Emulator:
    prior: Prior
    bases: dict[Target, Any]
    regressions: dict[Target, Regression]
    unexplained: dict[Target, np.ndarray]  # the variance of each value

    @classmethod
    def fitted(
        cls, method: Method, prior: Prior, runs: Sequence[Case], validation: Sequence[Case]
    ) -> Emulator:
        """The error on `validation` that the regression does not expect counts as aleatoric."""
        points, bases, regressions = np.array([prior.point_of(c.parameters) for c in runs]), {}, {}
        for name in TARGETS:
            fields = np.array([case[name].ravel() for case in runs])
            count = len(runs) if method is sparse_grid else min(COMPONENTS, len(runs))
            bases[name] = PCA(count, random_state=0).fit(fields)
            regressions[name] = method(points, bases[name].transform(fields))
        emulator = cls(prior, bases, regressions, dict.fromkeys(TARGETS, np.zeros(())))
        excess, counts = dict.fromkeys(TARGETS, np.zeros(())), np.zeros(())
        for case in validation:
            counts, spreads = counts + case["active"], emulator.spreads(case).by_name
            for name in TARGETS:
                spread = spreads[name]
                squares = (spread.mean - case[name]) ** 2 - spread.epistemic**2
                excess[name] = excess[name] + squares * case["active"]
        variances = {k: (v / counts.clip(min=1)).clip(min=0) for k, v in excess.items()}
        return replace(emulator, unexplained=variances)

    def spreads(self, case: Case) -> Spreads:
        point, by_name = self.prior.point_of(case.parameters)[None], dict[str, Spread]()
        for name, basis in self.bases.items():
            (mean, deviation), shape = self.regressions[name](point), case[name].shape
            by_name[name] = Spread(
                basis.inverse_transform(mean).reshape(shape),
                np.sqrt(deviation**2 @ basis.components_**2).reshape(shape),
                np.broadcast_to(np.sqrt(self.unexplained[name]), shape),
                VARIABLES[name].low,
                VARIABLES[name].high,
            )
        return Spreads(case, by_name, {name: case[name] for name in TARGETS}, samples=0)


def _unit_cube(dimensions: int) -> Any:
    return chaospy.Iid(chaospy.Uniform(0, 1), dimensions)


def _certain(mean: Callable[[np.ndarray], np.ndarray]) -> Regression:
    return lambda at: (found := mean(at).reshape(len(at), -1), np.zeros_like(found))
