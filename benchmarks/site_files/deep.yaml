# Thick, hot, salty and closed nearby, so pressure decides the rate.
name: Deep compartment
depth: {low: 2700 m, high: 2900 m}
thickness: {low: 140 m, high: 190 m}
temperature: 110 °C
salinity: {low: 12 %, high: 20 %}
fracture_gradient: {low: 16 kPa/m, high: 18 kPa/m}
permeability: {low: 20 mD, high: 90 mD}
porosity: {low: 0.13, high: 0.19}
anisotropy: {low: 0.02, high: 0.2}
heterogeneity: {low: 0.5, high: 1}
radius: {low: 9 km, high: 20 km}
wells:
  - {name: D-1, rate: 0.9 Mt/yr, top: 2750 m}
injection_time: 15 yr
boundary: 2.5 km
tolerance: 10 %
