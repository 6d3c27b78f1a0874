# A steeply tilted formation, dipping in both directions and folded more tightly than usual. It has
# one temperature from crest to base, and no faults.

dip_x: {low: 8, high: 15}
dip_y: {low: -5, high: 5}
fold_amplitude: {low: -60, high: 60}
fold_wavelength: {low: 2500, high: 5000}
initial_pressure: {low: 200, high: 280}
