"""Networks in PyTorch that torchvision lacks, with random weights."""

from typing import Any

import torch
import torch.nn.functional as F  # noqa: N812
import torchvision
from torch import nn

Tensor = Any
Module: Any = nn.Module


class DeformableLayer(Module):  # type: ignore[misc]
    """A layer of Deformable DETR's encoder. Each query samples a few points of every level."""

    WIDTH, HEADS, POINTS = 256, 8, 4

    def __init__(self, levels: int) -> None:
        super().__init__()
        width, samples = self.WIDTH, self.HEADS * levels * self.POINTS
        self.offsets, self.weights = nn.Linear(width, 2 * samples), nn.Linear(width, samples)
        self.values, self.output = nn.Linear(width, width), nn.Linear(width, width)
        self.mix = nn.Sequential(nn.Linear(width, 1024), nn.ReLU(), nn.Linear(1024, width))
        self.norms = nn.ModuleList([nn.LayerNorm(width), nn.LayerNorm(width)])

    def forward(self, x: Tensor, centres: Tensor, sides: list[int]) -> Tensor:
        """x is [queries, width], for square levels laid end to end."""
        queries = len(x)
        values = self.values(x).T.split([side * side for side in sides], 1)
        shape = queries, self.HEADS, len(sides), self.POINTS, 2
        offsets = self.offsets(x).view(shape).permute(2, 1, 0, 3, 4)
        weights = self.weights(x).view(queries, self.HEADS, -1).softmax(-1).transpose(0, 1)
        samples = [
            F.grid_sample(
                value.reshape(self.HEADS, -1, side, side),
                centres[:, None] + offset * (2 / side),
                align_corners=False,
            )
            for value, offset, side in zip(values, offsets, sides, strict=True)
        ]
        attended = (torch.cat(samples, -1) * weights[:, None]).sum(-1).view(-1, queries).T
        x = self.norms[0](x + self.output(attended))
        return self.norms[1](x + self.mix(x))


class DeformableEncoder(Module):  # type: ignore[misc]
    """The last three stages of ResNet-18, and Deformable DETR's six layers over them."""

    def __init__(self, side: int) -> None:
        super().__init__()
        stages = {name: name for name in ("layer2", "layer3", "layer4")}
        resnet = torchvision.models.resnet18()
        self.backbone = torchvision.models._utils.IntermediateLayerGetter(resnet, stages)
        self.widen = nn.ModuleList(nn.Conv2d(n, DeformableLayer.WIDTH, 1) for n in (128, 256, 512))
        self.layers = nn.ModuleList(DeformableLayer(len(stages)) for _ in range(6))
        self.sides = [side // stride for stride in (8, 16, 32)]
        axes = [(2 * torch.arange(n) + 1) / n - 1 for n in self.sides]
        centres = torch.cat([torch.cartesian_prod(axis, axis).flip(1) for axis in axes])
        self.register_buffer("centres", centres.contiguous())

    def forward(self, x: Tensor) -> Tensor:
        levels = zip(self.widen, self.backbone(x).values(), strict=True)
        x = torch.cat([widen(level)[0].flatten(1) for widen, level in levels], 1).T
        for layer in self.layers:
            x = layer(x, self.centres, self.sides)
        return x


def feature_pyramid() -> Any:
    """ResNet-18 under a feature pyramid, which enlarges by nearest."""
    backbones = torchvision.models.detection.backbone_utils
    return backbones.resnet_fpn_backbone(backbone_name="resnet18", weights=None)


class FromFrame(Module):  # type: ignore[misc]
    """A classifier that shrinks its own input, with antialiasing."""

    def __init__(self, classifier: Any) -> None:
        super().__init__()
        self.classifier = classifier

    def forward(self, x: Tensor) -> Tensor:
        return self.classifier(F.interpolate(x, (224, 224), mode="bilinear", antialias=True))
