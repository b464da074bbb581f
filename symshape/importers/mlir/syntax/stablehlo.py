"""The custom forms of StableHLO and CHLO."""
