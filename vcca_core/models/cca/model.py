"""CCA (Hotelling, 1936) and probabilistic CCA (Bach and Jordan, 2005), solved in one go."""

from vcca_core.datasets.pairs import Pairs
from vcca_core.models.canonical import careful_canonical
from vcca_core.models.cca.settings import CCASettings
from vcca_core.models.networks.variates import Variates
from vcca_core.models.settings import Shapes


class CCAModel(Variates):
    def __init__(self, settings: CCASettings, shapes: Shapes) -> None:
        columns = shapes[0].columns, shapes[1].columns
        super().__init__(columns, settings.n_components, settings.method == "pcca")
        self.settings = settings

    def solve(self, pairs: Pairs, seed: int) -> None:
        self.adopt(careful_canonical(pairs.x, pairs.y, self.sizes["z"], self.settings.ridge, seed))

    def remarks(self) -> list[str]:
        if not self.get_buffer("cross_validated"):
            return []
        how = "as asked" if self.settings.ridge else "chosen by cross-validation"
        return [
            "There are too few rows for so many columns, so CCA is regularised with a ridge of "
            f"{self.get_buffer('ridge'):.3g}, {how}. Its correlations are those of held-out rows."
        ]
