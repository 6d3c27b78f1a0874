"""One file per command. Each imports torch, Ray and MLflow only once its input is accepted."""
