"""What rules share. Nothing here declares an op."""
