"""Numbers, worded the same in every report."""


def money(usd: float | None) -> str:
    if usd is None:
        return "unknown"
    if usd == 0:
        return "$0"
    if usd < 0.000001:
        return "<$0.000001"
    decimals = 2 if usd >= 1 else 4 if usd >= 0.001 else 6
    return f"${usd:,.{decimals}f}"


def duration(milliseconds: float | None) -> str:
    if milliseconds is None:
        return "-"
    if milliseconds < 999.5:
        return f"{milliseconds:.0f} ms"
    if milliseconds < 59_950:
        return f"{milliseconds / 1000:.1f} s"
    minutes, seconds = divmod(round(milliseconds / 1000), 60)
    return f"{minutes} min {seconds} s"


def percent(share: float) -> str:
    """Never rounds a small share down to 0%, or a large one up to 100%."""
    if 0 < share < 0.001:
        return f"{share * 100:.2g}%"
    return f"{min(share, 0.999) * 100 if share < 1 else 100:.3g}%"
