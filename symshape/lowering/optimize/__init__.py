"""The passes over statements."""
