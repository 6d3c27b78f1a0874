# The search of section 3.3.2 of "Dimension-Adaptive Machine Learning for Efficient Uncertainty
# Quantification in Geological Carbon Storage Models". ufno.yaml explains the sections.
preset: paper
config: {model: mlp}

search:
  learning_rate: {low: 1.0e-4, high: 1.0e-2, log: true}
  dropout: {low: 0.1, high: 0.5}  # of the first layer; the fourth has half of it
  weight_decay: {low: 1.0e-5, high: 1.0e-2, log: true}
  layers: [[128, 64, 32, 16], [64, 32, 16], [128, 64, 32], [256, 128, 64, 32], [256, 128, 64]]

first_trial: {learning_rate: 1.0e-3, dropout: 0.3, weight_decay: 1.0e-3, layers: [128, 64, 32, 16]}

folds: 5
rank_by: rmse
rungs: {first: 300, count: 1}  # the most steps on each fold
