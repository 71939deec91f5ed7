"""What each method can be told, checked once for Python, the command line and run folders.

Torch loads only when a model is built, so pages can describe a run without it.
"""

from typing import Annotated

from pydantic import Field

from vcca_core.models.settings.base import MethodSettings, Shapes, ViewShape
from vcca_core.models.settings.classic import (
    CCASettings,
    KernelCCASettings,
    PartsSettings,
    PCASettings,
    RawSettings,
)
from vcca_core.models.settings.deep import (
    ContrastiveSettings,
    CorrNetSettings,
    DCCAESettings,
    DCCASettings,
    MVAESettings,
)
from vcca_core.models.settings.vcca import CrossSettings, VCCASettings

__all__ = ["MethodSettings", "ModelSettings", "Shapes", "ViewShape"]

ModelSettings = Annotated[
    VCCASettings
    | CrossSettings
    | CCASettings
    | KernelCCASettings
    | DCCASettings
    | DCCAESettings
    | ContrastiveSettings
    | MVAESettings
    | CorrNetSettings
    | RawSettings
    | PCASettings
    | PartsSettings,
    Field(discriminator="method"),
]
