import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from raygcs.physics.mesh import Mesh
from raygcs.physics.network_solve import potentials, solver_for


@pytest.mark.parametrize("shape", [(5, 9), (5, 4, 6)])
@given(seed=st.integers(0, 1000))
def test_potentials_equal_a_dense_solve_on_rough_rock(plain_layers, shape, seed):
    mesh, rng = Mesh(plain_layers(shape)), np.random.default_rng(seed)
    links, grounding = np.exp(rng.normal(0, 3, len(mesh.links))), 1e-4 * rng.random(mesh.size)
    inflow = rng.normal(size=mesh.size)
    matrix = np.array([mesh.outflow(links * mesh.drop(unit)) for unit in np.eye(mesh.size)])
    exact = np.linalg.solve(matrix + np.diag(grounding), inflow)
    iterated = potentials(mesh.first, mesh.second, links, grounding, inflow, 1e-9)
    shuffled = np.arange(mesh.size) + 5 * rng.random(mesh.size)
    factored = solver_for(mesh.first, mesh.second, shuffled)(links, grounding, inflow, np.inf)
    for found in (iterated, factored):
        np.testing.assert_allclose(found, exact, atol=1e-5 * np.abs(exact).max())


def test_a_pocket_that_stores_next_to_nothing_leaves_the_rest_solved():
    solve = solver_for(np.array([0, 2]), np.array([1, 3]), np.arange(4))
    found = solve(np.array([1e4, 1]), np.array([1e-15, 1e-15, 0, 2]), np.array([0, 0, 6.0, 0]), 0)
    np.testing.assert_allclose(found, [0, 0, 9, 3])
