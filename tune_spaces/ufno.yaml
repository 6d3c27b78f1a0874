# The main job's search: the loss weights and the optimiser of a U-FNO.
# Any key of docs/training.md can stand under `config` or under `search`.

# The same in every trial. The budget is the winner's; a trial's is set by `rungs`.
config:
  model: ufno
  width: 8  # all that a few hundred coarse cases can use; widen it for more or finer ones
  epochs: 30

# A list of values, or a span: {low: …, high: …}, with `log: true` for a logarithmic one.
search:
  # Weights of the radial and vertical gradient terms of the loss. Zero leaves a term out.
  # The comparative study did best with 0.01 for saturation and 1 for pressure.
  lambda_r_saturation: [0, 0.01, 0.1, 1]
  lambda_z_saturation: [0, 0.01, 0.1, 1]
  lambda_r_pressure: [0, 0.01, 0.1, 1]
  lambda_z_pressure: [0, 0.01, 0.1, 1]
  # Never zero: the winner's uncertainty is sampled through its dropout.
  dropout: {low: 0.05, high: 0.3}
  learning_rate: {low: 5.0e-4, high: 1.0e-2, log: true}
  weight_decay: {low: 1.0e-7, high: 1.0e-3, log: true}

# The published settings go first, with the least dropout allowed, as the trial to beat.
first_trial:
  lambda_r_saturation: 0.01
  lambda_z_saturation: 0.01
  lambda_r_pressure: 1
  lambda_z_pressure: 1
  dropout: 0.05
  learning_rate: 1.0e-3
  weight_decay: 1.0e-4

# Early stopping, in optimiser steps, so a trial's cost does not grow with the dataset.
# Trials are compared after 40, 120 and 360 steps, and the best third goes on each time.
rungs: {first: 40, growth: 3, count: 3}
