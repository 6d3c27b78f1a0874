# An invented dipping aquifer under a seal, with two injectors. It needs a surrogate of its own:
#
#   raygcs simulate paired --prior examples/site_3d.yaml --grid 6x14x14 --cases 200 --out runs/pairs
#   raygcs train --model plumenet --data runs/pairs --set lambda_sections=1 --minutes 3 --out runs/box
#   raygcs assess examples/site_3d.yaml --model runs/box --out runs/site_3d

name: Example ramp

depth: 5000 ft                               # to the reservoir's top, in the model's middle
thickness: 60 m                              # of the reservoir, and of the seal above it
size_x: 10 km
size_y: 10 km
dip_x: {low: 0.2 °, high: 1 °}               # deeper to the east
temperature: 130 °F
pressure_gradient: 0.45 psi/ft
salinity: 80 g/L
fracture_gradient: 0.7 psi/ft

permeability: {p10: 70 mD, p90: 250 mD}
porosity: {low: 0.17, high: 0.24}
anisotropy: {low: 0.01, high: 0.5}
heterogeneity: 0.7
seal_permeability: {low: 0.001 mD, high: 0.1 mD}
entry_pressure: {low: 1 bar, high: 30 bar}

wells:
  - {name: East, x: 1.8 km, y: -0.4 km, rate: 600 kt/yr}
  - {name: North, x: 0.4 km, y: 1.1 km, rate: 400 kt/yr}
injection_time: 20 years
logs:
  - {well: East, file: east.las}

legacy_wells:
  - {name: Wildcat-1, x: -3.2 km, y: -0.5 km}
boundary:
  - {x: -4.3 km, y: -3.6 km}
  - {x: 4.3 km, y: -3.6 km}
  - {x: 4.3 km, y: 4.3 km}
  - {x: -4.3 km, y: 4.3 km}

tolerance: {seal: 20 %, fracture: 2 %}       # the others are 5 %
