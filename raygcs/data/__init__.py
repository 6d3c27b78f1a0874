"""The Parquet store, and the array files that go in and out of it."""
