"""How often the test of "related" says so, on made-up views whose truth is known.

    python -m benchmarks.verdicts                  # 200 simulations of each kind
    python -m benchmarks.verdicts --count 20 walks # the kinds with "walks" in their name or heading

Sizes, noise and strength vary from seed to seed. Every third simulation also loses cells.
"""

from collections.abc import Callable, Sequence
from typing import Annotated, NamedTuple

import numpy as np
import typer
from numpy.random import Generator
from scipy.signal import lfilter

from vcca_core.analysis.assessment.pipeline import relation_p_value
from vcca_core.analysis.assessment.result import SIGNIFICANCE
from vcca_core.arrays import Array


class Views(NamedTuple):
    x: Array
    y: Array
    groups: Array | None = None


Simulation = Callable[[Generator], Views]


def pick[T](random: Generator, options: Sequence[T]) -> T:
    return options[int(random.integers(len(options)))]


def noise(random: Generator, rows: int, columns: int | None = None) -> Array:
    """Columns that are independent, or that share a few factors."""
    columns = columns or pick(random, [1, 3, 5, 8, 15, 40])
    factors = random.normal(size=(rows, pick(random, [0, 2, 4])))
    return mixed(random, factors, columns) + random.normal(size=(rows, columns))


def mixed(random: Generator, factors: Array, columns: int) -> Array:
    weights = random.normal(size=(factors.shape[1], columns))
    values: Array = factors @ (weights / np.linalg.norm(weights, axis=0).clip(1e-9))
    return values


def unrelated(
    change: Callable[[Generator, Array], Array], rows: tuple[int, ...] = (30, 60, 120, 200, 400)
) -> Simulation:
    def simulate(random: Generator) -> Views:
        count = pick(random, rows)
        return Views(*(change(random, noise(random, count)) for _ in "xy"))

    return simulate


def wide(random: Generator) -> Views:
    rows = pick(random, [20, 40, 80])
    return Views(*(noise(random, rows, pick(random, [100, 300, 1000])) for _ in "xy"))


def subjects(random: Generator) -> Array:
    count, size = pick(random, [(10, 20), (20, 10), (30, 5), (60, 3), (100, 2)])
    sizes = random.integers(1, 2 * size, count) if random.random() < 0.5 else size
    return np.repeat(np.arange(count), sizes)


def repeated(*, named: bool, shuffled: bool, noises: tuple[float, ...]) -> Simulation:
    def simulate(random: Generator) -> Views:
        groups, spread = subjects(random), random.choice(noises)
        groups = random.permutation(groups) if shuffled else groups
        x, y = (noise(random, groups.max() + 1, pick(random, [4, 8, 30]))[groups] for _ in "xy")
        x, y = (view + spread * random.normal(size=view.shape) for view in (x, y))
        return Views(x, y, groups if named else None)

    return simulate


def subjects_over_time(random: Generator) -> Views:
    count, size = pick(random, [(4, 60), (10, 20), (40, 6)])
    views = [
        (random.normal(random.normal(0, 0.5, 5), size=(count, size, 5))).cumsum(1) for _ in "xy"
    ]
    return Views(views[0].reshape(-1, 5), views[1].reshape(-1, 5), np.arange(count).repeat(size))


def duplicates(random: Generator) -> Views:
    count, jitter = pick(random, [20, 50, 150]), pick(random, [0, 0, 0.01, 0.05])
    copies = random.integers(count, size=int(count * pick(random, [0.2, 1, 3])))
    rows = random.permutation(np.r_[np.arange(count), copies])
    x, y = (noise(random, count)[rows] for _ in "xy")
    return Views(*(view + jitter * random.normal(size=view.shape) for view in (x, y)))


def same_gaps(random: Generator) -> Views:
    lost = random.choice([0, 0.6], (200, 1))
    x, y = noise(random, 200, 12), noise(random, 200, 8)
    return Views(*(np.where(random.random(v.shape) < lost, np.nan, v) for v in (x, y)))


def same_outliers(random: Generator) -> Views:
    scales = np.sqrt(random.chisquare(3, (200, 1)))
    return Views(noise(random, 200) / scales, noise(random, 200) / scales)


def shifts(random: Generator, values: Array) -> Array:
    levels = random.normal(0, 2, (pick(random, [2, 5]), values.shape[1]))
    starts = np.sort(random.integers(len(values), size=len(levels) - 1))
    return values + levels[np.searchsorted(starts, np.arange(len(values)))]


def walk(random: Generator, steps: Array) -> Array:
    path: Array = (steps + pick(random, [0, 0.3])).cumsum(0)
    return path + pick(random, [0, 0, 2]) * random.normal(size=steps.shape)


def trend(random: Generator, values: Array) -> Array:
    times = np.linspace(0, 1, len(values))[:, None] ** pick(random, [0.5, 1, 1, 3])
    sloped: Array = values + times * pick(random, [1, 3, 30]) * random.normal(size=values.shape[1])
    return sloped


def autocorrelated(random: Generator, values: Array) -> Array:
    feedback = pick(random, [[1, -0.5], [1, -0.8], [1, -0.95], [1, -1.6, 0.7]])
    series: Array = lfilter([1], feedback, values, axis=0)
    return series


def seasons(random: Generator, values: Array) -> Array:
    phases = 2 * np.pi * (np.arange(len(values))[:, None] / 12 + random.random(values.shape[1]))
    return values + pick(random, [1, 3]) * np.sin(phases)


def heavy(random: Generator, values: Array) -> Array:
    shape = values.shape if random.random() < 0.5 else (len(values), 1)
    spoilt: Array = values / np.sqrt(random.chisquare(pick(random, [1, 2, 3]), shape))
    return spoilt


def counts(random: Generator, values: Array) -> Array:
    return np.array(random.poisson(np.exp(values + pick(random, [-3, -1, 1]))), float)


def views_of(random: Generator, first: Array, second: Array, spread: float = 0.5) -> Views:
    """A view of each set of factors."""
    x, y = (mixed(random, factors, pick(random, [4, 8, 20])) for factors in (first, second))
    return Views(*(view + spread * random.normal(size=view.shape) for view in (x, y)))


def shared(factors: Callable[[Generator], Array]) -> Simulation:
    def simulate(random: Generator) -> Views:
        z = factors(random)
        return views_of(random, z, z)

    return simulate


def bent(bend: Callable[[Array], Array]) -> Simulation:
    def simulate(random: Generator) -> Views:
        z = random.normal(size=(pick(random, [100, 200, 400]), pick(random, [1, 2, 3])))
        return views_of(random, z, bend(z))

    return simulate


def one_bent_column(random: Generator) -> Views:
    x, y = noise(random, 200), noise(random, 200)
    y[:, 0] = np.square(x[:, 0] / x[:, 0].std()) + 0.5 * random.normal(size=200)
    return Views(x, y)


def weak(random: Generator) -> Views:
    """Five columns of each view, which correlate at 0.26."""
    rows, columns = pick(random, [(200, 50), (300, 100), (400, 200)])
    views = random.normal(size=(2, rows, columns))
    views[:, :, :5] += 0.6 * random.normal(size=(rows, 1))
    return Views(*views)


def within_subjects(random: Generator) -> Views:
    groups = subjects(random)
    z = random.normal(size=(len(groups), 1))
    x, y, _ = views_of(random, z, z)
    x, y = (v + 3 * noise(random, groups.max() + 1, v.shape[1])[groups] for v in (x, y))
    return Views(x, y, groups)


def between_subjects(random: Generator) -> Views:
    groups = subjects(random)
    z = random.normal(size=(groups.max() + 1, 2))[groups]
    return views_of(random, z, z)._replace(groups=groups if random.random() < 0.5 else None)


def classes(*, in_order: bool, spread: float) -> Simulation:
    """With no spread, the class is all that the views share."""

    def factors(random: Generator) -> Array:
        count = pick(random, [2, 3, 5, 10])
        members = np.arange(count).repeat(random.integers(30, 70, count))
        z = (
            1.5
            * random.normal(size=(count, 4))[members if in_order else random.permutation(members)]
        )
        return z + spread * random.normal(size=z.shape)

    return shared(factors)


def sorted_by_a_column(random: Generator) -> Views:
    x, y, _ = shared(lambda random: random.normal(size=(150, 1)))(random)
    order = np.argsort(x[:, 0])
    return Views(x[order], y[order])


def beside_drift(random: Generator) -> Views:
    x, y, _ = shared(lambda random: random.normal(size=(200, 1)))(random)
    return Views(*(view + random.normal(size=view.shape).cumsum(0) for view in (x, y)))


UNRELATED: dict[str, Simulation] = {
    "plain noise": unrelated(lambda random, values: values, (20, 50, 100, 300)),
    "more columns than rows": wide,
    "heavy tails": unrelated(heavy),
    "outliers in the same rows": same_outliers,
    "sparse counts": unrelated(counts),
    "gaps in the same rows": same_gaps,
    "duplicates and near-duplicates": duplicates,
    "repeated measures, named": repeated(named=True, shuffled=True, noises=(0.1, 0.5, 1, 3)),
    "repeated measures, unnamed": repeated(named=False, shuffled=False, noises=(0.1, 0.5, 1, 2)),
    "repeated measures, unnamed and shuffled": repeated(
        named=False, shuffled=True, noises=(0.1, 0.3, 0.5)
    ),
    "subjects that drift, named": subjects_over_time,
    "random walks": unrelated(walk),
    "random walks with more columns than rows": lambda random: Views(
        *(walk(random, view) for view in wide(random)[:2] if view is not None)
    ),
    "trends": unrelated(trend),
    "autocorrelated series": unrelated(autocorrelated),
    "shifts of level": unrelated(shifts),
    "seasons": unrelated(seasons, (120, 240)),
}
RELATED: dict[str, Simulation] = {
    "22 rows": shared(lambda random: random.normal(size=(22, 2))),
    "a square": bent(np.square),
    "an absolute value": bent(lambda z: 1.7 * abs(z)),
    "one column's square": one_bent_column,
    "a weak factor in 5 of 50 to 200 columns": weak,
    "within subjects only": within_subjects,
    "between subjects only": between_subjects,
    "sorted by class": classes(in_order=True, spread=1),
    "only the class, sorted": classes(in_order=True, spread=0),
    "only the class, shuffled": classes(in_order=False, spread=0),
    "sorted by a column": sorted_by_a_column,
    "shared random walks": shared(lambda random: random.normal(size=(200, 2)).cumsum(0)),
    "a factor beside random walks": beside_drift,
}


def simulated(simulation: Simulation, seed: int) -> Views:
    random = np.random.default_rng(seed)
    x, y, groups = simulation(random)
    if seed % 3 == 2:
        x, y = (np.where(random.random(view.shape) < 0.1, np.nan, view) for view in (x, y))
    return Views(x, y, groups)


def share_related(simulation: Simulation, seeds: range) -> float:
    p_values = np.array([relation_p_value(*simulated(simulation, seed)) for seed in seeds])
    return float(np.mean(p_values <= SIGNIFICANCE))


def main(
    only: Annotated[str, typer.Argument()] = "", count: int = 200, first_seed: int = 20_000
) -> None:
    seeds = range(first_seed, first_seed + count)
    for heading, kinds in ("Unrelated views", UNRELATED), ("Related views", RELATED):
        print(f"\n| {heading} | Called related |\n|---|---|")
        for name, simulation in kinds.items():
            if only in f"{heading} {name}":
                print(
                    f"| {name.capitalize()} | {share_related(simulation, seeds):.1%} |", flush=True
                )


if __name__ == "__main__":
    typer.run(main)
