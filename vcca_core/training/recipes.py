"""Named ways to train, most on noisy MNIST. Each shipped run comes from the recipe of its name."""

from typing import Any

from vcca_core.models.registry import find_method
from vcca_core.models.vcca.settings import VCCASettings
from vcca_core.models.vcca_cross.settings import CrossSettings
from vcca_core.training.recipe import Recipe
from vcca_core.training.schedule import Schedule

DROPOUTS, MUS = (0, 0.1, 0.2, 0.4), (0.8, 0.5)


def _section_4(name: str, title: str, width: int, schedule: Schedule, **model: Any) -> Recipe:
    """The networks and likelihoods of the paper's section 4.1, on a shorter schedule."""
    settings = VCCASettings(hidden=(width,) * 3, likelihoods=("bernoulli", "gaussian"), **model)
    return Recipe(name=name, title=title, model=settings, schedule=schedule)


def _paper(name: str, title: str, width: int, **model: Any) -> Recipe:
    """The paper's own bound. A narrower network takes larger steps."""
    schedule = Schedule(
        epochs=120, learning_rate=5e-4 * 1024 / width, epochs_per_evaluation=3, evaluation_rows=2000
    )
    return _section_4(name, title, width, schedule, initialisation="torch", warm_up=0, **model)


def _weighted(name: str, title: str, width: int, schedule: Schedule) -> Recipe:
    """VCCA with view 2 weighted 3, which draws the digit into z in fewer epochs."""
    title = f"{title}, view 2 weighted 3"
    return _section_4(name, title, width, schedule, n_private=0, view_weights=(1, 3))


def _sweep(name: str, title: str, **model: Any) -> Recipe:
    schedule = Schedule(epochs=40, batch_size=400, learning_rate=1.5e-3, epochs_per_evaluation=4)
    recipe = _section_4(name, f"{title}, 40 epochs", 512, schedule, **model)
    return recipe.changed(evaluation_rows=2000, map_points=2000)


def _cross(name: str, title: str, **model: Any) -> Recipe:
    schedule = Schedule(**CrossSettings.schedule_defaults)
    return Recipe(name=name, title=title, model=CrossSettings(**model), schedule=schedule)


def _baseline(name: str, schedule: Schedule | None = None, **settings: Any) -> Recipe:
    model = find_method(name).settings(**settings)
    return Recipe(name=name, title=model.label, model=model, schedule=schedule, map_points=2000)


def _brief(epochs: int) -> Schedule:
    return Schedule(epochs=epochs, batch_size=250, learning_rate=2e-3, evaluation_rows=2000)


_QUICK = (
    _cross("quick", "a small VCCA-cross, to watch in class", jitter=0, jitter_y=0, consistency=0)
    .changed(convolutions=((16, 2), (32, 2)), hidden=(160, 160), warp="pose")
    .changed(convolutions_y=((8, 2), (16, 2)), hidden_y=(96,), warp_y="none")
    .changed(epochs=2, batch_size=160, learning_rate=0.014, weight_decay=0.2)
    .changed(evaluations_per_epoch=5, evaluation_rows=1000, map_points=2000)
)

_SPOKEN = Recipe(
    name="spoken-digits",
    title="VCCA-cross on spoken and written digits",
    dataset="spoken-digits",
    model=CrossSettings(
        jitter_kind="voice",
        convolutions=((24, 2), (32, 1), (48, 2), (64, 1), (64, 1)),
        pool_columns=True,
        convolutions_y=((16, 2), (32, 2), (32, 2)),
        n_private=8,
        hidden=(96, 96),
        hidden_y=(224, 224),
        warp="none",
        likelihoods=("gaussian", "bernoulli"),
        error_weight=25,
        elasticity=0,
        landmarks=500,
    ),
    schedule=Schedule(epochs=14, batch_size=100, learning_rate=4e-3, weight_decay=0.05),
)

_AUTOENCODER: dict[str, Any] = {"n_components": 50, "hidden": (512, 512), "view_weights": (1, 4)}
_FUNNEL: dict[str, Any] = {"hidden": (384, 256, 128), "dropout": 0.05}
_CORRELATING = Schedule(
    epochs=25, batch_size=500, learning_rate=4e-3, weight_decay=0.3, evaluation_rows=2000
)
_MODELS = {"vcca": ("VCCA", 0), "vcca-private": ("VCCA-private", 30)}

_ALL = [
    _QUICK,
    _cross("vcca-cross", "our variant, the app's default"),
    _SPOKEN,
    _paper("vcca-private", "VCCA-private at half the paper's width", 512),
    _weighted("vcca", "VCCA at width 512", 512, Schedule(learning_rate=1e-3)),
    _paper("vcca-unweighted", "VCCA at half the paper's width", 512, n_private=0),
    _paper("vcca-private-no-dropout", "VCCA-private without dropout", 512, dropout=0),
    _cross("vcca-cross-no-jitter", "our variant without jitter", jitter=0, jitter_y=0),
    _weighted("vcca-full", "VCCA at the paper's width", 1024, Schedule(epochs_per_evaluation=5)),
    _paper("vcca-private-full", "VCCA-private at the paper's width", 1024),
    *(
        _sweep(f"{name}-dropout-{rate}", f"{label}, dropout {rate}", n_private=size, dropout=rate)
        for name, (label, size) in _MODELS.items()
        for rate in DROPOUTS
    ),
    *(
        _sweep(f"bi-{name}-mu-{mu}", f"bi-{label}, mu {mu}", n_private=size, mu=mu)
        for name, (label, size) in _MODELS.items()
        for mu in MUS
    ),
    _sweep(
        "vcca-private-orthogonal", "the penalty in place of dropout", dropout=0, orthogonality=1000
    ),
    _baseline("raw"),
    _baseline("pca", n_components=50),
    *(_baseline(name, n_components=50, ridge=1) for name in ("cca", "pcca")),
    _baseline("kcca", n_components=20, n_landmarks=2000, bandwidth=0.7),
    *(_baseline(name, _CORRELATING, **_FUNNEL) for name in ("dcca", "dcca-pretrained", "dccae")),
    _baseline("contrastive", _brief(15), margin=0.8, hidden=(512, 512, 512)),
    *(_baseline(name, _brief(8), **_AUTOENCODER) for name in ("mvae", "mvae-var")),
    _baseline("corrnet", _brief(10), n_components=30, correlation=20, hidden=(512, 256)),
    _baseline("dbm", _brief(14), n_components=128, gibbs_steps=3).changed(
        batch_size=125, learning_rate=4e-3
    ),
    _baseline("stacked-autoencoder", _brief(14), hidden=(256, 128), pretraining=0.3),
    _baseline("encoder-decoder", _brief(15), n_components=20, hidden=(512, 512)),
    *(
        _baseline(name, _brief(18), hidden=(512, 256), **settings).changed(learning_rate=4e-3)
        for name, settings in (
            ("tensor-fusion", {"n_components": 16, "head": ()}),
            ("order-embeddings", {"n_components": 16}),
            ("hashing", {}),
        )
    ),
    _baseline("deep-mf", _brief(6), visual=0.01, semantic=0.01, ridge=1e-3, sparsity=1e-3),
    *(_baseline(name, n_components=30) for name in ("k-means", "nmf", "semi-nmf", "convex-nmf")),
    _baseline("deep-semi-nmf", n_components=30, hidden=(100,)),
]
RECIPES = {recipe.name: recipe for recipe in _ALL}


def find_recipe(name: str) -> Recipe:
    if name not in RECIPES:
        raise ValueError(f"There is no recipe {name!r}. Choose from: {', '.join(RECIPES)}.")
    return RECIPES[name]
