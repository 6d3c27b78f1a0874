import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from raygcs.physics.mesh import Mesh
from raygcs.physics.network_solve import potentials


@pytest.mark.parametrize("shape", [(5, 9), (5, 4, 6)])
@given(seed=st.integers(0, 1000))
def test_potentials_equal_a_dense_solve_on_rough_rock(plain_layers, shape, seed):
    mesh, rng = Mesh(plain_layers(shape)), np.random.default_rng(seed)
    links, grounding = np.exp(rng.normal(0, 3, len(mesh.links))), 1e-4 * rng.random(mesh.size)
    inflow = rng.normal(size=mesh.size)
    matrix = np.array([mesh.outflow(links * mesh.drop(unit)) for unit in np.eye(mesh.size)])
    exact = np.linalg.solve(matrix + np.diag(grounding), inflow)
    found = potentials(mesh.first, mesh.second, links, grounding, inflow, 1e-9)
    np.testing.assert_allclose(found, exact, atol=1e-5 * np.abs(exact).max())
