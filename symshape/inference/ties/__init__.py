"""Which axes of which values are tied, and by which op. It is worked out when it is first asked for."""
