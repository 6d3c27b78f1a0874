# The loss weights and the optimiser of a V-Net. ufno.yaml explains the sections.
config: {model: vnet, epochs: 50}  # at its default width; raise that for more or finer cases

search:
  lambda_r_saturation: [0, 0.01, 0.1, 1]
  lambda_z_saturation: [0, 0.01, 0.1, 1]
  lambda_r_pressure: [0, 0.01, 0.1, 1]
  lambda_z_pressure: [0, 0.01, 0.1, 1]
  dropout: {low: 0.05, high: 0.3}  # never zero, so that the winner can be sampled
  learning_rate: {low: 5.0e-4, high: 2.0e-2, log: true}
  weight_decay: {low: 1.0e-7, high: 1.0e-3, log: true}

rungs: {first: 40, growth: 3, count: 3}
