"""The dialect's text: reading and printing types, attributes, ops and whole programs."""
