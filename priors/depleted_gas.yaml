# A depleted gas field: a sealed, folded compartment at low pressure, with residual gas in its
# aquifers. That gas has CO2's properties, so mixing with methane is not modelled; nor is cooling
# around the well.

initial_pressure: {low: 60, high: 100}
temperature: {low: 60, high: 110}
initial_saturation: {low: 0.1, high: 0.25}
limit_ratio: {low: 2.5, high: 3.5}
fold_amplitude: {low: 30, high: 80}
regional_gradient: 0
open_west: 0
open_east: 0
open_south: 0
open_north: 0
