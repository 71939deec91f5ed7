"""An estimator's parameters are its method's settings, so its constructor is made from them."""

from collections.abc import Callable
from inspect import Parameter, Signature
from numbers import Integral
from typing import Any

from sklearn.utils import check_random_state

from vcca_core.models.settings import MethodSettings
from vcca_core.training.schedule import Schedule

_POSITIONAL = ("n_components", "n_private")
_SCHEDULE: dict[str, Any] = dict.fromkeys(("epochs", "batch_size", "learning_rate"))
_SCHEDULE |= {name: Schedule.model_fields[name].default for name in ("one_cycle", "weight_decay")}
_RUNNING = {"device": "auto", "precision": "auto", "verbose": True}
NOT_SETTINGS = {*_RUNNING, "cuda_graph", "random_state"}


def constructor(kind: type[MethodSettings]) -> Callable[..., None]:
    """It stores its arguments unchanged, as scikit-learn requires. None leaves one to the data."""
    defaults = {name: field.get_default() for name, field in kind.model_fields.items()}
    for name in ("method", *kind.set_by_fit):
        del defaults[name]
    if kind.by_gradient:
        defaults |= {**_SCHEDULE, **kind.schedule_defaults, **_RUNNING}
    if kind.capturable:
        defaults["cuda_graph"] = False
    defaults |= dict.fromkeys(kind.data_defaults) | {"random_state": 0}
    first = [name for name in _POSITIONAL if name in defaults]
    rest = [name for name in defaults if name not in first]
    signature = Signature(
        [Parameter("self", Parameter.POSITIONAL_ONLY)]
        + [Parameter(n, Parameter.POSITIONAL_OR_KEYWORD, default=defaults[n]) for n in first]
        + [Parameter(n, Parameter.KEYWORD_ONLY, default=defaults[n]) for n in rest]
    )

    def __init__(*args: Any, **kwargs: Any) -> None:
        given = signature.bind(*args, **kwargs).arguments
        vars(given.pop("self")).update(defaults | given)

    __init__.__signature__ = signature  # type: ignore[attr-defined]
    return __init__


def seed_from(random_state: Any) -> int:
    """An integer of any type as it is; for None or a `RandomState`, one drawn at random."""
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))
