"""Amounts with their units."""

_BYTES = ("bytes", "KiB", "MiB", "GiB", "TiB", "PiB")
_COUNTS = ("", "thousand", "million", "billion", "trillion")


def in_bytes(amount: int) -> str:
    return _scaled(amount, 1024, _BYTES)


def in_words(count: int) -> str:
    return _scaled(count, 1000, _COUNTS)


def _scaled(amount: int, base: int, units: tuple[str, ...]) -> str:
    power = max(power for power in range(len(units)) if power == 0 or amount >= base**power)
    number = f"{amount / base**power:,.2f}" if power else str(amount)
    return f"{number} {units[power]}".strip()
