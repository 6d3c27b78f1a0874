"""What physics says of a case from its inputs alone, in milliseconds."""
