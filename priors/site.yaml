# A radial prior wide enough for real sites, on which the bundled surrogate is trained. It changes
# radial.yaml, and adds what the comparative study leaves out.

rate: {low: 0.1, high: 3, log: true}      # Mt/yr
initial_pressure: {low: 85, high: 350}    # bar, at the top
temperature: {low: 32, high: 150}         # °C
swi: {low: 0.1, high: 0.4}
mean_perm: {low: 10, high: 2500, log: true}  # mD
log_perm_std: {low: 0, high: 1.2}

porosity_shift: {low: -0.05, high: 0.12}      # from the trend with permeability
salinity: {low: 0, high: 0.22}                # NaCl's share of the brine's mass
sgr: {low: 0.05, high: 0.35}                  # residual CO2 saturation
radius: {low: 3000, high: 100000, log: true}  # m, to a closed boundary
limit_ratio: {low: 1.3, high: 2.5}            # bottom-hole pressure limit over initial pressure
injection_time: {low: 10, high: 30}           # years
monitoring_time: 50                           # years after the longest injection
