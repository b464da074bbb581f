"""The functions that size formulas use."""


def broadcast(*sizes: int) -> int:
    return max((size for size in sizes if size != 1), default=1)


def size_quotient(a: int, b: int) -> int:
    """A divisor is 0 only in a part of a formula that does not count."""
    return a // b if b else 0


def size_remainder(a: int, b: int) -> int:
    return a % b if b else a
