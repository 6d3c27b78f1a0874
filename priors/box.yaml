# The prior of `raygcs simulate box` and `paired`, and the base of `section`'s.
#
# A value is a number, a list of equally likely numbers, or a span that is uniform, or log-uniform
# with `log: true`. A file given to --prior needs only the lines that it changes.

# The 18 parameters of Table 2 in "Dimension-Adaptive Machine Learning for Efficient Uncertainty
# Quantification in Geological Carbon Storage Models", in our units.
aquifer_perm: {low: 10.13, high: 1013, log: true}      # mD, the geometric mean
aquitard_perm: {low: 0.01013, high: 1.013, log: true}  # mD
log_perm_variance: {low: 0.5, high: 2}                 # of ln k
aquifer_porosity: {low: 0.1, high: 0.3}
aquitard_porosity: {low: 0.05, high: 0.15}
porosity_variance: {low: 0.001, high: 0.01}            # porosity is kept within 0.01 and 0.45
sgr: {low: 0.05, high: 0.3}                            # residual CO2 saturation
swi: {low: 0.1, high: 0.4}                             # residual brine saturation
co2_exponent: {low: 1.5, high: 4}
brine_exponent: {low: 1.5, high: 4}
entry_pressure: {low: 0.1, high: 10, log: true}        # bar, of the aquitards
pore_index: {low: 0.3, high: 0.7}
anisotropy: {low: 0.01, high: 0.5}                     # vertical over horizontal permeability
length_h: {low: 500, high: 5000}                       # m, correlation
length_z: {low: 5, high: 50}                           # m, correlation
rate: {low: 0.5, high: 2}                              # Mt/yr, of all wells together
injection_time: {low: 10, high: 30}                    # years
regional_gradient: {low: 0, high: 5}                   # bar/km, eastward; 0 unless both ends are open

# The paper's domain. These must be single numbers, since all cases share a grid.
size_x: 5000         # m, west to east
size_y: 5000         # m, south to north; a section's width
thickness: 100       # m
monitoring_time: 50  # years after the longest injection

# The paper gives no values for the rest.
layers: 5                                 # of equal thickness; the bottom one is an aquifer
initial_pressure: {low: 120, high: 250}   # bar, at the top in the middle
temperature: {low: 40, high: 100}         # °C
salinity: {low: 0.01, high: 0.2}          # NaCl's share of the brine's mass
nugget: 0                                 # share of ln k's variance that is noise from cell to cell
porosity_correlation: 0.7                 # with ln k

dip_x: {low: -2, high: 2}                 # degrees, deeper to the east
dip_y: {low: -1, high: 1}                 # degrees, deeper to the north
fold_amplitude: {low: -30, high: 30}      # m, of anticlines and synclines
fold_wavelength: {low: 4000, high: 10000} # m

wells: [1, 2, 3]                          # open in the bottom aquifer
well_x: {low: 0.2, high: 0.8}             # the first well's place, as a share of each side
well_y: {low: 0.2, high: 0.8}
well_margin: 0.2                          # of each side, which the other wells keep from its ends
limit_ratio: {low: 1.4, high: 1.8}        # bottom-hole pressure limit over initial pressure

# 1 is hydrostatic and 0 is closed. The top and the base are closed.
open_west: 1
open_east: 1
open_south: 1
open_north: 1

initial_saturation: 0        # immobile gas in the aquifers
fractures: 0                 # vertical corridors in the aquifers
fracture_length: 1000        # m
fracture_conductivity: 50000 # mD·m
