# The weights of the dimension-adaptive loss, and the optimiser. ufno.yaml explains the sections.
config: {model: dim_adaptive, epochs: 40}

search:
  lambda_kl: {low: 0.01, high: 1, log: true}
  lambda_contrastive: [0, 0.05, 0.5]
  lambda_projection: [0, 0.05, 0.5]
  lambda_physics: [0, 0.08, 0.8]
  lambda_sections: {low: 0.1, high: 2, log: true}
  pretraining: [0, 0.2]
  learning_rate: {low: 1.0e-3, high: 1.0e-2, log: true}

first_trial: {lambda_kl: 0.1, lambda_contrastive: 0.5, lambda_projection: 0.5, lambda_physics: 0.8}

rungs: {first: 60, growth: 3, count: 3}
