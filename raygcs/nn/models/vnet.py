"""The V-Net (Table 5 of the comparative study): a U-Net that halves by strided convolutions.

Its bottleneck stays at the size of the last encoder level.
"""

from torch import nn

from raygcs.nn.blocks import Normed
from raygcs.nn.models.unet import LEAK, LEVELS, UNet
from raygcs.nn.resampling import PatchConv


class VNet(UNet):
    TITLE = "V-Net"
    HALVINGS = LEVELS - 1

    def halving(self, c_in: int, c_out: int) -> tuple[nn.Module, int]:
        return Normed(PatchConv(len(self.shape), c_in, c_out), c_out, LEAK), c_out


NETWORK = VNet
