"""What follows from a run's history."""


def with_bound(history: list[dict[str, float]]) -> list[dict[str, float]]:
    """Adds equation 10: the terms without their weights, a bound whatever loss was trained on."""

    def bound(row: dict[str, float]) -> float:
        kl = sum(value for name, value in row.items() if name.startswith("kl_"))
        return row["log_p_x"] + row["log_p_y"] - kl

    return [row | {"bound": bound(row)} if "log_p_x" in row else row for row in history]
