# A fractured carbonate: a tight matrix crossed by discrete vertical corridors. Each adds its
# conductivity to the cells that it crosses. That is one porosity, so the slow exchange between
# fracture and matrix is not modelled; nor is the dissolution of calcite.

aquifer_perm: {low: 2, high: 30, log: true}
aquifer_porosity: {low: 0.06, high: 0.18}
aquitard_porosity: {low: 0.03, high: 0.06}
porosity_variance: {low: 0.0002, high: 0.002}
fractures: [20, 40, 60, 80]
fracture_length: {low: 800, high: 3000}
fracture_conductivity: {low: 10000, high: 200000, log: true}
