"""The example tables: three descriptions of the same 2,000 handwritten numerals."""

import gzip
from importlib.resources import files

from vcca_core.readers.tables.files import TableFile

EXAMPLES = {
    "zer": "47 Zernike moments",
    "mor": "6 measures of shape",
    "pix": "240 pixel averages",
}


def example(name: str) -> TableFile:
    packed = (files("vcca_core.datasets") / "mfeat" / f"{name}.csv.gz").read_bytes()
    return TableFile(f"mfeat-{name}.csv", gzip.decompress(packed))
