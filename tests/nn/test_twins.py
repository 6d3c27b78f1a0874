"""Each network against its plain PyTorch twin."""

import pytest
import torch
from torch import nn

from benchmarks import yardstick
from raygcs.nn.convolution import Conv, DoublingConv, HalvingConv, UpsampledConv
from raygcs.nn.inputs import Inputs, Rows
from raygcs.nn.models import network_class
from raygcs.nn.resampling import PatchConv, TransposedPatchConv
from raygcs.nn.spectral import SpectralConv
from raygcs.training.config import with_preset

CPU = torch.device("cpu")
WEIGHTED = (nn.Linear, nn.Conv3d, nn.ConvTranspose3d, nn.BatchNorm3d, yardstick.SpectralConv)


def published(model, shape, **changes):
    config = with_preset("paper", ("test", {"model": model, "exact": True} | changes))
    return network_class(model)(config, shape, (11, 1), 1)


def spectral_weight(corners):
    """The four corners of an FFT as one block of frequencies from −m to m."""
    low_low, low_high, high_low, high_high = corners
    block = torch.cat([torch.cat([high_high, high_low], 3), torch.cat([low_high, low_low], 3)], 2)
    return torch.view_as_real(block).permute(2, 3, 4, 0, 5, 1)


def in_our_layout(ours, plain, value):
    """`value(parameter)` for each of a plain layer's parameters, by our name for it."""
    if isinstance(ours, SpectralConv):
        return {"weight": spectral_weight([value(corner) for corner in plain.corners])}
    name, weight = "weight", value(plain.weight)
    if isinstance(ours, Conv):
        weight = weight.flip(2).permute(2, 0, 3, 4, 1).flatten(0, 1)
    elif isinstance(ours, HalvingConv | UpsampledConv | DoublingConv):
        weight = weight.permute(0, 3, 4, 2, 1).flatten(3)
    elif isinstance(ours, PatchConv):
        name, weight = "mix.weight", weight.movedim(1, -1).flatten(1)
    elif isinstance(ours, TransposedPatchConv):
        name, weight = "mix.weight", weight.movedim(1, -1).flatten(1).T
    elif isinstance(ours, nn.Linear):
        weight = weight.flatten(1)
    return {name: weight} | ({} if plain.bias is None else {"bias": value(plain.bias)})


def layers_in_order_of_use(network, kinds, run):
    """Pairs the two networks' layers without knowing either's structure."""
    used, whole = [], (PatchConv, TransposedPatchConv)
    inner = {layer.mix for layer in network.modules() if isinstance(layer, whole)}
    hooks = [
        layer.register_forward_hook(lambda layer, *_: used.append(layer))
        for layer in network.modules()
        if isinstance(layer, kinds) and layer not in inner
    ]
    with torch.no_grad():
        run(network.eval())
    for hook in hooks:
        hook.remove()
    return used


def relative_error(ours, theirs):
    return ((ours - theirs).norm() / theirs.norm()).item()


@pytest.mark.parametrize(
    ("model", "shape"),
    [
        ("fno", (8, 16, 8)),
        ("fno", (5, 7, 3)),
        ("ufno", (8, 16, 8)),
        ("temporal_cnn", (16, 24, 8)),
        ("unet", (19, 25, 24)),  # odd sizes, as the published grid has after three halvings
        ("vnet", (19, 25, 8)),
    ],
)
@pytest.mark.parametrize("training", [True, False])
def test_exact_networks_match_the_plain_ones_in_outputs_and_gradients(model, shape, training):
    torch.manual_seed(0)
    small = {"width": 6, "modes": (3, 3, 3)} if "fno" in model else {}
    ours, plain = published(model, shape, **small), yardstick.build(model, **small)
    given = Inputs(
        torch.randn(2 * shape[0], shape[1], 11), torch.randn(shape[2], 1), Rows([shape[0]] * 2, CPU)
    )
    dense = given.dense().view(2, *shape, 12)

    own = (Conv, DoublingConv, HalvingConv, UpsampledConv, PatchConv, TransposedPatchConv)
    our_layers = layers_in_order_of_use(
        ours, (*own, SpectralConv, nn.Linear, nn.BatchNorm1d), lambda n: n(given)
    )
    plain_layers = layers_in_order_of_use(plain, WEIGHTED, lambda n: n(dense))
    if small:
        # Ours splits its lift, and adds its pointwise term after the U-Net's.
        our_layers = [
            ours.lift,
            *ours.local,
            *(each for each in our_layers if each not in ours.local),
        ]
        plain_layers = [
            plain.lift,
            *plain.local,
            *(each for each in plain_layers[1:] if each not in plain.local),
        ]
        for corner in plain.spectral.parameters():
            corner.data = torch.randn_like(corner) / 6  # as large as the other terms
    for layer in plain.local if small else plain.modules():
        if isinstance(layer, nn.Conv3d):
            nn.init.kaiming_normal_(layer.weight)  # or the output is a constant
    pairs = list(zip(our_layers, plain_layers, strict=True))
    for layer, twin in pairs:
        layer.load_state_dict(in_our_layout(layer, twin, lambda p: p.data), strict=False)
    if not small:
        # In float32, a few of millions of ReLUs fall on the other side of zero.
        ours, plain, dense = ours.double(), plain.double(), dense.double()
        given = Inputs(given.static.double(), given.time.double(), given.rows)

    expected = plain.train(training)(dense)
    output = ours.train(training)(given).view(expected.shape)
    assert relative_error(output - output.mean(), expected - expected.mean()) < 1e-4

    direction = torch.randn_like(expected)
    output.backward(direction)
    expected.backward(direction)
    compared = 0
    for layer, twin in pairs:
        for name, gradient in in_our_layout(layer, twin, lambda p: p.grad).items():
            found = layer.get_parameter(name).grad
            # A bias before batch normalisation has no gradient but rounding.
            assert (found - gradient).norm() < 1e-4 * gradient.norm() + 1e-8, (layer, name)
            compared += 1
    assert compared == len(list(ours.parameters()))


def test_skipped_cells_count_as_zeros_in_the_fourier_transform():
    torch.manual_seed(0)
    plain, ours = yardstick.SpectralConv(4, (3, 4, 2)), SpectralConv(4, (3, 4, 2), (14, 15, 13))
    ours.weight.data = spectral_weight([c.data for c in plain.corners]).contiguous()
    x = torch.randn(2 + 6, 7, 5, 4)
    output = ours(x, Rows([2, 6], CPU))
    for part, result in zip(x.split([2, 6]), output.split([2, 6]), strict=True):
        box = torch.zeros(1, 4, 14, 15, 13)
        box[0, :, : len(part), :7, :5] = part.movedim(-1, 0)
        assert relative_error(result, plain(box)[0, :, : len(part), :7, :5].movedim(0, -1)) < 1e-5


@pytest.mark.parametrize(
    ("model", "count"),
    [
        ("temporal_cnn", 36_850_017),
        ("unet", 26_894_017),
        ("vnet", 27_270_785),
        ("fno", 31_117_325),
        ("ufno", 33_097_829),
    ],
)
def test_the_paper_preset_has_the_parameter_counts_of_table_9(model, count):
    with torch.device("meta"):
        assert published(model, (96, 200, 24)).parameter_count == count
