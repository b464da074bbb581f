"""Finding the constants into which an export baked sizes, and the formulas that they stood for."""
