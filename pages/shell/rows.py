"""The rows of a data set that pages show, and the means of choosing among them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pages.shell.controls import named_choice
from vcca_core.arrays import Array
from vcca_core.datasets.base import DataSet
from vcca_core.datasets.factors import Factor, Kind, one_of_each
from vcca_core.datasets.pairs import Pairs
from vcca_core.datasets.views import Images
from vcca_core.reports.pictures import atlas

_ATLAS_WIDTH = 1400  # st.image would shrink a wider picture
_POOL = 2000  # labelled images that are kept, of which the live SVM takes at most 1,000


@dataclass(frozen=True)
class Rows:
    dataset: DataSet
    pairs: Pairs

    @cached_property
    def described(self) -> dict[str, Array]:
        return self.dataset.describe(self.pairs)

    @property
    def noun(self) -> str:
        return ("test " if self.dataset.shown_splits == ("test",) else "") + self.dataset.noun

    @cached_property
    def labelled_and_test(self) -> tuple[Pairs, Pairs]:
        only_test = self.dataset.shown_splits == ("test",)
        test = self.pairs if only_test else self.dataset.split("test")
        pool = self.dataset.split(self.dataset.labelled_split)
        if len(pool) > _POOL and isinstance(self.dataset.views[0], Images):
            pool = pool[np.arange(_POOL)]  # a copy, which lets the rest go
        return pool, test

    def images(self, index: int = 0) -> Images:
        """For a page that has required them."""
        view = self.dataset.views[index]
        assert isinstance(view, Images)
        return view

    @cached_property
    def atlas(self) -> tuple[bytes, int]:
        """View 1 as one picture, and the images in each of its rows."""
        per_row = _ATLAS_WIDTH // self.images().width
        return atlas(self.images(), self.pairs.x, per_row), per_row

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """The first ten. Where no class is known, rows are dealt into ten."""
        factor = self.dataset.first_factor("class")
        return factor.classes[:10] if factor else tuple(map(str, range(min(len(self.pairs), 10))))

    @cached_property
    def labels(self) -> Array:
        factor = self.dataset.first_factor("class")
        return self.pairs.factors[factor.name] if factor else np.arange(len(self.pairs)) % 10

    def factor(self, kind: Kind) -> Factor:
        """The first of that kind, for a page that has required one."""
        return next(factor for factor in self.dataset.factors if factor.kind == kind)

    @property
    def angles(self) -> Array:
        return self.pairs.factors[self.factor("angle").name]

    def examples(self, seed: int) -> Array:
        """A row for each of the classes."""
        return one_of_each(self.labels, seed)

    def choose_class(self, label: str, key: str, default: int) -> int:
        usual = self.classes[default % len(self.classes)]
        return self.classes.index(named_choice(label, self.classes, f"digit_{key}", usual))
