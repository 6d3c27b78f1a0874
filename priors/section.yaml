# What `raygcs simulate section` changes in box.yaml. The paper's section has one well and a closed
# west side. Half of ours are open there, so that the regional gradient can act.

wells: 1
open_west: [0, 1]
