"""Everything that runs on Ray. The only importer of Ray and Optuna."""
