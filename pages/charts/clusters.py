"""The Training page's picture of clusters."""

from collections.abc import Mapping
from typing import NamedTuple

from PIL import Image

from pages.charts import show
from vcca_core.arrays import Array
from vcca_core.datasets.factors import Factor
from vcca_core.reports.colours import by_class
from vcca_core.reports.scatter import scatter

_REACH = 3.2  # a fixed frame, so that the clusters are seen to move


class Clusters(NamedTuple):
    picture: Image.Image
    title: str  # of what colours it
    key: Mapping[str, str]  # the colour of each class

    @classmethod
    def of(cls, preview: Mapping[str, Array], factor: Factor | None) -> Clusters:
        """Coloured by the classes of `factor`, or in one colour if there is none."""
        colours = by_class(preview["labels"].astype(int), factor.classes if factor else [""])
        radius = min(6, 200 / len(colours.shades) ** 0.5)
        dots = scatter(
            preview["points"], colours.shades, colours.palette, reach=_REACH, radius=radius
        )
        return cls(dots, factor.title, colours.key) if factor else cls(dots, "", {})

    def draw(self, file_name: str) -> None:
        show.picture(self.picture, "A cloud of points", width=310)
        show.legend(list(self.key.values()), self.key, self.title)
        show.download(file_name, [("", self.picture)], scale=1, legend=self.key)
