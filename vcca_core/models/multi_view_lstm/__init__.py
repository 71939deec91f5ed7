"""The Multi-View LSTM. It learns from labels, so the registry of methods leaves it out."""

TOPOLOGIES: dict[str, tuple[float, float] | None] = {  # (alpha, beta)
    "view-specific": (1, 0),
    "coupled": (0, 1),
    "hybrid": (2 / 3, 1 / 3),
    "fully-connected": (1, 1),
    "early-fusion": None,  # no masks: every gate sees every channel
}
