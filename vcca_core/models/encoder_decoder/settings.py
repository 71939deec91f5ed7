"""The settings of the encoder-decoder. `vcca_core.EncoderDecoder` explains each."""

from typing import Literal

from vcca_core.models.settings import CoderSettings


class EncoderDecoderSettings(CoderSettings):
    title = "Encoder-decoder"
    group = "joint"
    model_class = "vcca_core.models.encoder_decoder.model:EncoderDecoderModel"
    capturable = translates = True
    decodes = False

    method: Literal["encoder-decoder"] = "encoder-decoder"

    @property
    def purpose(self) -> str:
        return "Translates view 1 into view 2, so that z keeps only what that needs."
