"""Seeded random formulas, as text that both Python and symshape read."""

NAMES = ("a", "b", "c")


def formula(rng, depth=3):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(NAMES) if rng.random() < 0.7 else str(rng.randint(0, 9))
    x, y, k = formula(rng, depth - 1), formula(rng, depth - 1), rng.choice((2, 2, 3, 4, 4, 6, 7, 8))
    if rng.random() < 0.06:
        return f"({x} if {condition(rng, depth - 1)} else {y})"
    return rng.choice(
        (
            f"({x} + {y})", f"({x} - {y})", f"({x} + {k})", f"({x} - {k})", f"({x} * {y})", f"({k} * {x})",
            f"({x} // {k})", f"({x} // {k})", f"({x} % {k})", f"({x} // -{k})", f"({x} % -{k})", f"(-{x})",
            f"({x} // ({rng.choice(NAMES)} + 1))", f"({x} // min({y}, -1))",
            f"min({x}, {y})", f"max({x}, {y})", f"({x} // max({y}, 1))", f"({x} % ({rng.choice(NAMES)} + 1))",
        )
    )  # fmt: skip


def condition(rng, depth=2):
    if depth and rng.random() < 0.25:
        x, y = condition(rng, depth - 1), condition(rng, depth - 1)
        return rng.choice((f"({x} and {y})", f"({x} or {y})", f"(not {x})"))
    relation = rng.choice(("==", "==", "!=", "<", "<=", ">", ">="))
    return f"({formula(rng, depth)} {relation} {formula(rng, rng.randint(0, depth))})"


def python_function(text):
    return eval(f"lambda {', '.join(NAMES)}: {text}")
