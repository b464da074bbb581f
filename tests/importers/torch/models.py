"""Small modules, each with the inputs that it takes, in the form of `functions.INPUTS`."""

import torch
from torch import nn


class Convolutional(nn.Module):
    inputs = ("float32 N 2 H W",)

    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(
            nn.Conv2d(2, 4, 3, bias=False), nn.BatchNorm2d(4), nn.ReLU(inplace=True), nn.MaxPool2d(2)
        )
        self.head = nn.Sequential(nn.GroupNorm(2, 4), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(4, 3))

    def forward(self, image):
        return self.head(self.stem(image))


class Transformer(nn.Module):
    inputs = ("int64 N W", "int64 N S")

    def __init__(self):
        super().__init__()
        self.words = nn.Embedding(3, 4)
        self.places = nn.Embedding(16, 4)
        self.layers = nn.Transformer(4, 2, 1, 1, 8, batch_first=True)
        self.head = nn.Linear(4, 3, bias=False)
        self.head.weight = self.words.weight
        self.register_buffer("scales", torch.arange(12.0).view(2, 6).t()[1::2, 1], persistent=False)

    def forward(self, source, target):
        known = self.words(source) + self.places(torch.arange(source.shape[1]))
        mask = nn.Transformer.generate_square_subsequent_mask(target.shape[1])
        return self.head(self.layers(known, self.words(target), tgt_mask=mask, tgt_is_causal=True)) * self.scales


class Recurrent(nn.Module):
    inputs = ("float32 N 4 2",)

    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList([
            nn.LSTM(2, 3, 2, bidirectional=True, batch_first=True), nn.GRU(2, 3, batch_first=True),
            nn.RNN(2, 3, bias=False, batch_first=True), nn.RNN(2, 3, nonlinearity="relu", batch_first=True),
        ])  # fmt: skip
        self.cells = nn.ModuleList(
            [nn.LSTMCell(2, 3), nn.GRUCell(2, 3), nn.RNNCell(2, 3), nn.RNNCell(2, 3, False, "relu")]
        )

    def forward(self, steps):
        return [layer(steps) for layer in self.layers], [cell(steps[:, 0]) for cell in self.cells]


class Cached(nn.Module):
    inputs = ("float32 S 2",)

    def __init__(self):
        super().__init__()
        self.register_buffer("cache", torch.ones(8, 2))

    def forward(self, x):
        self.cache[: x.shape[0]] += x
        return self.cache.sum(1)


MODELS = {"convolutional": Convolutional, "transformer": Transformer, "recurrent": Recurrent, "cached": Cached}


def with_structured_inputs():
    """Return a program with named, derived and nested sizes, an integer input, and outputs that are no tensors."""

    class Structured(nn.Module):
        def forward(self, x, Xs, factor, shift, *rest):
            assert Xs["Key"][0].shape[0] % 3 == 0 and rest[0].shape[0] != 5 and shift % 2 == 0
            return x * factor, Xs["Key"][0] + shift, rest[0].shape[0], None, 3

    inputs = torch.ones(4, 8), {"Key": [torch.ones(6)]}, 2, 4, torch.ones(4)
    free = torch.export.Dim.DYNAMIC
    sizes = [torch.export.Dim("batch", min=3, max=64), 4 * torch.export.Dim("quarter")]
    return torch.export.export(Structured(), inputs, dynamic_shapes=(sizes, {"Key": [[free]]}, None, free, ([free],)))
