"""From a drawing, scan or photo of one digit to the 28 by 28 image that a model expects."""

from vcca_core.arrays import Array
from vcca_core.readers.digit.image_file import open_image
from vcca_core.readers.sources import Source


def read_digit(source: Source) -> Array:
    """(28, 28) floats in [0, 1], light on dark, sized and centred as MNIST's digits are.

    `source` is a path, an open binary file or its bytes. A ValueError names what is wrong.
    """
    image = open_image(source)
    # SciPy and torch take seconds to load, which a refusal can skip.
    from vcca_core.readers.digit.mnist_form import already_mnist, to_mnist_form

    if (digit := already_mnist(image)) is not None:
        return digit
    from vcca_core.readers.digit.ink import find_ink

    return to_mnist_form(find_ink(image))
