"""The layers and networks from which the models are put together."""

from vcca_core.models.networks.conv import ConvNet as ConvNet
from vcca_core.models.networks.mlp import MLP as MLP
