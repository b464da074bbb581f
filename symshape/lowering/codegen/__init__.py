"""From an inferred program to statements."""
