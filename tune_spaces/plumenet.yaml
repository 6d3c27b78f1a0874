# The sizes, loss weights and optimiser of a PlumeNet. ufno.yaml explains the sections.
config: {model: plumenet, epochs: 60}

search:
  width: [8, 16, 32]       # of the trunk
  head_width: [16, 32, 48]
  lambda_r_saturation: [0, 0.01, 0.1]
  lambda_z_saturation: [0, 0.01, 0.1]
  lambda_extras: {low: 0.02, high: 0.5, log: true}
  dropout: {low: 0.02, high: 0.2}  # never zero, so that the winner can be sampled
  learning_rate: {low: 1.0e-3, high: 2.0e-2, log: true}

rungs: {first: 80, growth: 3, count: 3}
