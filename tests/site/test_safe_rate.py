import numpy as np
import pytest

from raygcs.site.safe_rate import Ladder, Rung, safe_rate

COUNT = 199
LIMITS = np.random.default_rng(0).lognormal(0, 0.5, (2, COUNT))  # each realisation's own rates
TOLERANCES = {"fracture": 0.05, "boundary": 0.2}


def searched(planned, least, most, scales=(1, 1)):
    runs = []

    def trial(rate, numbers):
        runs.extend(numbers)
        fracture, boundary = rate / (LIMITS * np.array(scales)[:, None])[:, numbers]
        # Neither follows a power: one levels off, and one moves a cell at a time.
        loads = {
            "fracture": np.log2(1 + fracture),
            "boundary": 1.16 ** (np.floor(3 * np.log(boundary)) + 0.5),
        }
        return loads, 20 * np.minimum(rate, 2 * LIMITS[0, numbers])

    ladder = Ladder(trial, TOLERANCES, planned, Rung(*trial(planned, np.arange(COUNT))))
    ladder.search(least, most)
    return safe_rate(ladder), len(runs)


@pytest.mark.parametrize("planned", [0.1, 0.45, 3])
@pytest.mark.parametrize(("scales", "limit"), [((1, 1), "fracture"), ((3, 1), "boundary")])
def test_the_rate_is_safe_and_near_the_highest_that_is(planned, scales, limit):
    found, runs = searched(planned, 0.1, 3, scales)
    exact = min(scales[0] * np.sort(LIMITS[0])[9], scales[1] * np.sort(LIMITS[1])[39])
    assert 0.93 * exact < found["rate_mt_per_year"] <= exact
    assert found["limited_by"] == [limit] and runs < 5 * COUNT
    assert all(found["risks"][risk] <= tolerance for risk, tolerance in TOLERANCES.items())


def test_the_ends_of_the_surrogates_range_are_not_passed():
    assert searched(2, 1, 3)[0]["rate_mt_per_year"] is None
    found, _ = searched(0.1, 0.1, 0.2)
    assert (found["rate_mt_per_year"], found["limited_by"]) == (0.2, [])


def test_the_front_leaves_out_rates_that_add_only_risk():
    front = searched(3, 0.1, 5, (4, 4))[0]["front"]
    efficient = [point for point in front if point["efficient"]]
    assert np.all(np.diff([point["stored_mt"] for point in efficient]) > 0)
    assert 2 < len(efficient) < len(front) and not front[-1]["efficient"]
