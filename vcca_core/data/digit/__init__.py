"""From a drawing, scan or photo of one digit to the 28 by 28 image that a model expects."""

from vcca_core.data.digit.image_file import ImageSource, open_image
from vcca_core.data.digit.ink import find_ink
from vcca_core.data.digit.mnist_form import already_mnist, to_mnist_form
from vcca_core.data.pairs import Array


def read_digit(source: ImageSource) -> Array:
    """(28, 28) floats in [0, 1], light on dark, sized and centred as MNIST's digits are.

    `source` is a path, an open binary file or its bytes. A ValueError names what is wrong.
    """
    image = open_image(source)
    digit = already_mnist(image)
    return to_mnist_form(find_ink(image)) if digit is None else digit
