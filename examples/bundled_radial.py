"""Twenty years of injection into a uniform aquifer, answered by the bundled surrogate."""

import numpy as np

import raygcs

model = raygcs.load("radial")
depth, radius = np.meshgrid(*model.grid.centres, indexing="ij")
inside = (depth < 100) & (radius < 30_000)  # m; the aquifer is closed at that radius
rock = {"perm_h": 200, "perm_v": 20, "porosity": 0.2}  # mD, mD, fraction
case = raygcs.make_case(
    model.grid,
    {name: value * inside for name, value in rock.items()}
    | {"active": inside, "perforation": inside & (radius == radius.min())}
    | {"rate": 1, "injection_time": 20, "pressure_limit": 300}  # Mt/yr, years, bar
    | {"initial_pressure": 180, "temperature": 65, "salinity": 0.1}  # bar, °C, by mass
    | {"swi": 0.2, "sgr": 0.2, "vg_lambda": 0.5},
)

fields = model.predict(case, times=[20 * 365.25, 70 * 365.25])
answers = raygcs.derive(case, fields)[["plume_extent", "peak_buildup", "residual_mass"]]
print(answers.reset_coords(drop=True).to_dataframe().round(2))
