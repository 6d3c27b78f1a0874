# The prior of `raygcs simulate radial`: Table 1 of "A Comparative Study of Deep Learning Models for
# Geological Carbon Sequestration". That gives no distribution for permeability, so this one is ours.
#
# A value is a number, a list of equally likely numbers, or a span that is uniform, or log-uniform
# with `log: true`. A file given to --prior needs only the lines that it changes.

rate: {low: 0.2, high: 2}                 # Mt/yr
initial_pressure: {low: 100, high: 300}   # bar, at the top
temperature: {low: 35, high: 170}         # °C
swi: {low: 0.1, high: 0.3}                # irreducible water saturation
vg_lambda: {low: 0.3, high: 0.7}          # van Genuchten factor
thickness: {low: 12.5, high: 200}         # m; from 12 m to all of it is perforated

mean_perm: {low: 20, high: 1000, log: true}   # mD, the geometric mean
log_perm_std: {low: 0.2, high: 1.2}           # of ln k
length_z: {low: 5, high: 60, log: true}       # m, correlation
length_r: {low: 200, high: 20000, log: true}  # m, correlation

# How often each pattern of ln k is drawn.
gaussian_weight: 0.4
facies_weight: 0.25
channels_weight: 0.25
layers_weight: 0.1

# Each material is a band of permeability with a log-uniform ratio of horizontal to vertical.
max_materials: 6
max_anisotropy: 150
