# An invented saline aquifer, for the bundled surrogate:
#
#   raygcs assess examples/site.yaml --out runs/site
#
# docs/assessing.md lists every key. P10 is the low value.

name: Example sandstone

depth: 1800 m                                # to the reservoir's top
thickness: {low: 60 m, high: 100 m}
temperature: 65 °C
pressure: 190 bar                            # at the top, before injection
salinity: 100,000 ppm
fracture_gradient: {mean: 0.68 psi/ft, std: 0.02 psi/ft}

permeability: {p10: 60 mD, p90: 300 mD}
porosity: {low: 18 %, mode: 21 %, high: 25 %}
anisotropy: {low: 0.03, high: 0.3}           # vertical over horizontal
heterogeneity: 0.6                           # the deviation of ln k from place to place
sgr: {low: 0.15, high: 0.3}
radius: {low: 20 km, high: 80 km}            # to where the aquifer is closed

wells:
  - {name: INJ-1, rate: 1 Mt/yr}
injection_time: 20 years

legacy_wells:
  - {name: Old-7, x: 2.8 km, y: 1.5 km}
  - {name: Old-12, x: -1.5 km, y: -4 km}
observation_wells:
  - {name: OBS-1, x: 400 m, y: 0 m}
  - {name: OBS-2, x: 0 m, y: 1.2 km}
  - {name: OBS-3, x: -3 km, y: 0 m}
boundary: 4 km                               # around the injector; or a list of corners

tolerance: 5 %                               # for each risk
