"""What follows from a run's history."""


def with_bound(history: list[dict[str, float]]) -> list[dict[str, float]]:
    """Adds equation 10: the terms without their weights, a bound whatever loss was trained on."""

    def bound(row: dict[str, float]) -> float:
        kl = sum(value for name, value in row.items() if name.startswith("kl_"))
        return row["log_p_x"] + row["log_p_y"] - kl

    # A model whose z has no KL term, such as one that only matches the views, has no bound.
    terms = {"log_p_x", "log_p_y", "kl_z"}
    return [row | {"bound": bound(row)} if terms <= row.keys() else row for row in history]
