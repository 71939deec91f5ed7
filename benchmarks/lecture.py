"""The lecture's systems, each on the task that it was made for and beside a simpler method.

    python -m benchmarks.lecture FOLDER [METHOD ...] [--tuning] [--ship]

FOLDER holds corel5k/corel5k.npz, as for `benchmarks.public_data`. With --tuning the test rows are
left alone, and some training rows take their place. --ship stores the figures for Compare.
"""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.metrics import label_ranking_average_precision_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import vcca_core as vc
from vcca_core.analysis.tasks import r2
from vcca_core.arrays import Array
from vcca_core.datasets.example_tables import example
from vcca_core.paths import shipped_runs_folder
from vcca_core.reports.scores import OWN_TASKS, OwnTask, own_tasks
from vcca_core.runs import files

BITS = (16, 32, 64)
Found = Iterator[tuple[str, float, str, float]]  # the task, its score, a baseline and its score


@dataclass(frozen=True)
class Rows:
    x: Array
    y: Array
    labels: Array

    def __getitem__(self, rows: Array) -> Rows:
        return Rows(self.x[rows], self.y[rows], self.labels[rows])


def mfeat(folder: Path) -> tuple[Rows, Array]:
    """Zernike moments and pixels of numerals, and which of them are for the test."""
    tables = [example(name).read() for name in ("zer", "pix")]
    columns = {name: t.values[:, place] for t in tables for place, name in enumerate(t.columns)}
    moments, pixels = (
        np.stack([values for name, values in columns.items() if name.startswith(view)], 1)
        for view in ("zer_", "pix_")
    )
    rows = Rows(moments, pixels / pixels.max(), columns["digit"].astype(int))
    return rows, np.arange(len(pixels)) % 4 == 0


def corel5k(folder: Path) -> tuple[Rows, Array]:
    """Hues and tags of photos, with the data set's own test rows."""
    stored = np.load(folder / "corel5k" / "corel5k.npz")
    counts = stored["image_features"]
    hues = np.sqrt(counts / counts.sum(1, keepdims=True).clip(1))
    return Rows(hues, stored["tags"].astype(np.float32), stored["labels"]), stored["is_test"]


def new(method: str, **settings: Any) -> Any:
    return vc.estimator(method, **settings).set_params(verbose=False)


def ridge(x: Array, y: Array) -> Any:
    return make_pipeline(StandardScaler(), RidgeCV(np.logspace(-2, 5, 15))).fit(x, y)


def logistic(x: Array, labels: Array) -> Any:
    return make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)).fit(x, labels)


def dbm(train: Rows, test: Rows) -> Found:
    model, reader = new("dbm").fit(train.x, train.y), logistic(train.y, train.labels)
    drawn = model.sample(test.x, random_state=0)
    shuffled = np.random.default_rng(0).permutation(drawn)
    ours, blind = (reader.score(pixels, test.labels) for pixels in (drawn, shuffled))
    yield "Pixels sampled from the moments show the right digit", ours, "Another row's", blind


def stacked_autoencoder(train: Rows, test: Rows) -> Found:
    def redrawn(model: Any) -> float:
        model.fit(train.x, train.y)
        codes = model.transform(test.x), model.transform(Y=test.y)
        views = (1, test.x), (2, test.y)
        return float(np.mean([r2(v, model.decode(z, view=n)) for z in codes for n, v in views]))

    task = "R² of both views, redrawn from either through 32 numbers"
    linear = vc.ProbabilisticCCA(32)
    yield task, redrawn(new("stacked-autoencoder")), "Probabilistic CCA", redrawn(linear)


def encoder_decoder(train: Rows, test: Rows) -> Found:
    models = new("encoder-decoder").fit(train.x, train.y), ridge(train.x, train.y)
    ours, linear = (r2(test.y, model.predict(test.x)) for model in models)
    yield "R² of the pixels, translated from the moments", ours, "Ridge regression", linear


def tensor_fusion(train: Rows, test: Rows) -> Found:
    random = np.random.default_rng(0)

    def remixed(rows: Rows) -> Rows:
        """Each row's moments four times, with the pixels of the same digit in half of them."""
        first = np.repeat(np.arange(len(rows.x)), 4)
        same = random.random(len(first)) < 0.5
        fits = (rows.labels[first, None] == rows.labels) == same[:, None]
        return Rows(rows.x[first], rows.y[(fits * random.random(fits.shape)).argmax(1)], same)

    for task, (learnt, held) in {
        "Accuracy on the digit, from both views": (train, test),
        "Accuracy on whether two views show the same digit": (remixed(train), remixed(test)),
    }.items():
        model = new("tensor-fusion").fit(learnt.x, learnt.y, labels=learnt.labels)
        linear = logistic(np.hstack([learnt.x, learnt.y]), learnt.labels)
        joined = linear.score(np.hstack([held.x, held.y]), held.labels)
        ours = model.score(held.x, held.y, labels=held.labels)
        yield f"{task}; with labels", ours, "Linear, on the joined views", joined


def one_tag_hidden(tags: Array) -> tuple[Array, Array]:
    """The tags without one of each photo that has several; and the ones that were taken."""
    chosen = (tags * np.random.default_rng(0).random(tags.shape)).argmax(1)
    hidden = np.eye(tags.shape[1], dtype=tags.dtype)[chosen] * (tags.sum(1) > 1)[:, None]
    return tags - hidden, hidden


def among_the_best(scores: Array, truth: Array, count: int) -> float:
    """The share of the rows with a right answer that have one among their `count` best."""
    best = np.argsort(-scores, 1, kind="stable")[:, :count]
    return float(np.take_along_axis(truth, best, 1).any(1)[truth.any(1)].mean())


def order_embeddings(train: Rows, test: Rows) -> Found:
    """A list of tags lies below each of its parts, as "sky, sea" lies below "sky"."""

    def links(rows: Rows) -> tuple[Array, Array]:
        whole = rows.y[rows.y.sum(1) > 1]
        return whole, one_tag_hidden(whole)[0]

    def separation(model: Any) -> float:
        """How often a true link outscores a false one. Half of those are true ones reversed."""
        low, high = links(test)
        model.fit(*links(train))
        forward, backward = model.similarity(low, high), model.similarity(high, low)
        false = np.where(np.eye(len(low)), np.nan, forward)[high.sum(1) > low @ high.T]
        true = forward.diagonal()[:, None]
        return float(np.mean([np.mean(true > scores) for scores in (false, backward.diagonal())]))

    task = "A list of tags is put below its own part, not above it or below another"
    ours = separation(new("order-embeddings", hierarchy=True))
    yield task, ours, "Contrastive", separation(new("contrastive", n_components=32))
    own = (test.y[:, None] == test.y).all(2)
    ours, symmetric = (
        among_the_best(model.fit(train.x, train.y).similarity(test.x, test.y), own, 10)
        for model in (new("order-embeddings"), new("contrastive", n_components=32))
    )
    task = f"A photo's own tags are among its 10 best matches, of {len(own)}"
    yield task, ours, "Contrastive", symmetric


def hashing(train: Rows, test: Rows) -> Found:
    relevant = test.labels[:, None] == train.labels

    def precision(model: Any) -> float:
        """Test rows search the training rows, both ways. Equal distances share the worst rank."""
        f, g = (np.sign(model.transform(rows.x)) for rows in (test, train))
        u, v = (np.sign(model.transform(Y=rows.y)) for rows in (test, train))
        ways = (label_ranking_average_precision_score(relevant, s) for s in (f @ v.T, u @ g.T))
        return float(np.mean(list(ways)))

    for bits in BITS:
        model = new("hashing", n_components=bits).fit(train.x, train.y, labels=train.labels)
        linear = precision(vc.CCA(bits, ridge=0.1).fit(train.x, train.y))
        task = f"mAP of a search by Hamming distance, {bits} bits; with labels"
        yield task, precision(model), "Signs of CCA, without labels", linear


def deep_mf(train: Rows, test: Rows) -> Found:
    shown, hidden = one_tag_hidden(train.y)
    ours, linear, usual = (
        among_the_best(np.where(shown, -np.inf, scores), hidden, 5)
        for scores in (
            new("deep-mf").fit(train.x, shown).predict(train.x),
            ridge(train.x, shown).predict(train.x),
            shown.mean(0),
        )
    )
    task = "A tag that was hidden is among a photo's 5 best guesses"
    yield task, ours, "The commonest tags", usual
    yield task, ours, "Ridge regression", linear


TASKS: dict[str, tuple[Callable[[Rows, Rows], Found], str]] = {
    "dbm": (dbm, "mfeat"),
    "stacked-autoencoder": (stacked_autoencoder, "mfeat"),
    "encoder-decoder": (encoder_decoder, "mfeat"),
    "tensor-fusion": (tensor_fusion, "mfeat"),
    "order-embeddings": (order_embeddings, "Corel5k"),
    "hashing": (hashing, "Corel5k"),
    "deep-mf": (deep_mf, "Corel5k"),
}


def main(
    folder: Path,
    methods: Annotated[list[str] | None, typer.Argument()] = None,
    tuning: bool = False,
    ship: bool = False,
) -> None:
    if unknown := set(methods or ()) - TASKS.keys():
        raise typer.BadParameter(f"There is no task for {min(unknown)}. Try: {', '.join(TASKS)}.")
    if tuning and ship:
        raise typer.BadParameter("Only figures from the test rows are shipped.")
    found = [task for task in own_tasks() if methods and task.method not in methods]
    for method in methods or TASKS:
        measure, data = TASKS[method]
        rows, is_test = {"mfeat": mfeat, "Corel5k": corel5k}[data](folder)
        if tuning:
            rows, is_test = rows[~is_test], np.arange(np.sum(~is_test)) % 9 == 0
        for task, score, baseline, beside in measure(rows[~is_test], rows[is_test]):
            print(f"| {method} | {data} | {task} | {score:.3f} | {baseline} | {beside:.3f} |")
            found.append(OwnTask(method, data, task, round(score, 4), baseline, round(beside, 4)))
    if ship:
        found.sort(key=lambda task: list(TASKS).index(task.method))
        files.write_json_lines(shipped_runs_folder() / OWN_TASKS, map(asdict, found))


if __name__ == "__main__":
    typer.run(main)
