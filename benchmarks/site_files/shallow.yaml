# Thin, cool and permeable, so the plume decides the rate.
name: Shallow sand
depth: 3600 ft
thickness: {low: 90 ft, high: 160 ft}
temperature: {low: 100 °F, high: 115 °F}
salinity: 35 g/L
fracture_gradient: 0.75 psi/ft
permeability: {p10: 400 mD, p90: 900 mD}
porosity: {mean: 27 %, std: 1.5 %}
anisotropy: {low: 0.1, high: 0.6}
heterogeneity: 0.4
swi: {low: 0.12, high: 0.25}
wells:
  - {name: A-1, rate: 700 kt/yr}
injection_time: 27 yr
legacy_wells:
  - {name: Gas-3, x: 4 km, y: -4.5 km}
boundary: 7 km
