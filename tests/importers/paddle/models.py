"""The cases that are layers: those with weights, with control flow, or with many ops that work together."""

import paddle
from paddle import _C_ops, nn, sparse
from paddle.nn import functional

from tests.importers.paddle.recipes import Recipe, by_data

MODELS = {}


def model(mark=lambda recipe: recipe, **inputs):
    def register(layer):
        MODELS[layer.__name__.lower()] = mark(Recipe(layer, inputs))
        return layer

    return register


class Each(nn.Layer):
    """Applies each of its layers to the one input."""

    def __init__(self):
        super().__init__()
        self.parts = nn.LayerList(self.build())

    def forward(self, x):
        return [part(x) for part in self.parts]


@model(x="float32 N 2 H W")
class Tiny(nn.Layer):
    def __init__(self):
        super().__init__()
        self.conv, self.head = nn.Conv2D(2, 2, 3, stride=2), nn.Linear(2, 3)

    def forward(self, x):
        return self.head(functional.relu(self.conv(x)).mean([2, 3]))


@model(x="float32 N 2 H W")
class Convolutions(Each):
    def build(self):
        return [
            nn.Conv2D(2, 2, 3, stride=2, padding="SAME", dilation=2, groups=2),
            nn.Conv2D(2, 1, 3, padding=[1, 0, 2, 1]),
            nn.Conv2D(2, 1, 3, stride=3, padding=1, padding_mode="reflect"),
            nn.Conv2DTranspose(2, 1, 3, stride=2, padding=1, output_padding=1),
            nn.Conv2DTranspose(2, 1, 3, stride=2, padding="SAME"),
            nn.Unfold([2, 3], strides=3, paddings=[1, 0, 2, 1]),
            nn.BatchNorm2D(2),
            nn.InstanceNorm2D(2),
        ]


@model(x="float32 N 1 H W")
class Resampling(Each):
    def build(self):
        return [
            nn.MaxPool2D(3, 2, 1, return_mask=True),
            nn.MaxPool2D(3, 2, 1, ceil_mode=True),
            nn.AvgPool2D(3, 2, 1, exclusive=False, ceil_mode=True),
            nn.LPPool2D(1, 2),
            nn.AdaptiveAvgPool2D((3, 4)),
            nn.AdaptiveMaxPool2D(3, return_mask=True),
            nn.FractionalMaxPool2D(3, random_u=0.3, return_mask=True),
            nn.Upsample(scale_factor=0.7),
            nn.Upsample(scale_factor=2),
            nn.Upsample(scale_factor=0.7, mode="bilinear"),
            nn.Upsample(size=[2, 5], mode="bicubic"),
            nn.Upsample(size=[1, 5], mode="bilinear"),
            nn.Upsample(size=[3, 11], mode="bilinear", align_corners=True),
            nn.Pad2D([1, 2, 0, 1], "circular"),
        ]


@model(x="float32 N 2 3 4")
class ChannelsLast(Each):
    def build(self):
        return [
            nn.Conv2D(4, 2, 2, data_format="NHWC"),
            nn.MaxPool2D(2, data_format="NHWC"),
            nn.GroupNorm(2, 4, data_format="NHWC"),
            nn.PixelShuffle(2, "NHWC"),
            nn.ChannelShuffle(2, "NHWC"),
            nn.PReLU(4, data_format="NHWC"),
            nn.LayerNorm([3, 4]),
        ]


@model(x="float32 N 4")
class Activations(Each):
    def build(self):
        return [
            *(nn.ReLU6(), nn.LeakyReLU(0.2), nn.ELU(0.5), nn.SELU(), nn.GELU(True), nn.Hardsigmoid(), nn.Hardswish()),
            *(nn.Hardtanh(), nn.Softshrink(), nn.Softplus(2, 1), nn.ThresholdedReLU(0.3, 0.1), nn.LogSigmoid()),
            *(nn.Tanhshrink(), nn.RReLU(), nn.GLU(), nn.LogSoftmax(), nn.Dropout(0.3, mode="downscale_in_infer")),
        ]


@model(ids="int64 N S")
class Sequences(nn.Layer):
    def __init__(self):
        super().__init__()
        self.embed, self.encode = nn.Embedding(3, 4, padding_idx=1), nn.TransformerEncoderLayer(4, 2, 4)
        self.lstm, self.gru = nn.LSTM(4, 2, 2, direction="bidirect"), nn.GRU(4, 2)
        self.unrolled = nn.RNN(nn.SimpleRNNCell(4, 2))

    def forward(self, ids):
        x = self.encode(self.embed(ids))
        return self.lstm(x), self.gru(x), self.unrolled(x)


@model(x="float32 N 4 S", rows="int64 D", mark=by_data)
class Indexing(nn.Layer):
    def forward(self, x, rows):
        edited = x * 1
        edited[:, -1, ::2] = 5.0
        edited[:, 1:3] = x[:, :2]
        return [
            *(edited, x[0, :, -1], x[:, ::-2], x[:, rows], x[x > 0], paddle.nonzero(x > 0), x[:, :1].squeeze([1])),
            *(paddle.split(x, [1, -1], 2), paddle.chunk(x, 2, 1), paddle.tile(x, [2, 1, 1, 1]), x.unsqueeze([1, 1])),
            *(x[:, :1].expand([-1, 2, -1]), paddle.where(x > 0, x, -x), paddle.topk(x, 2, 1), paddle.argmax(x, 2)),
            *((x > 0).sum(1), x.max([0, 2], keepdim=True), paddle.cumsum(x), paddle.arange(x.shape[2]), x.tril()),
        ]


@model(x="float32 N S", y="float32 D S", bits="int32 N 1")
class Core(nn.Layer):
    def forward(self, x, y, bits):
        scores = paddle.bmm(x.unsqueeze(0), y.T.unsqueeze(0))
        return paddle.kron(x, y), paddle.broadcast_tensors([scores, x[:, :1]]), ~paddle.isnan(x.sqrt()), ~bits ^ bits


@model(x="float32 N S")
class Control(nn.Layer):
    def forward(self, x):
        wide = x
        if x.shape[0] > 1:
            wide = paddle.concat([x, x], 1)
        tall, step = x, 0
        while step < x.shape[1]:
            tall, step = paddle.concat([tall, x * 2]), step + 2
        columns = []
        for column in range(x.shape[1]):
            columns.append(x[:, column] + 1)
        return wide, tall, paddle.stack(columns)


@model(x="float32 N D S S 2", mark=by_data)
class Sparse(nn.Layer):
    def __init__(self):
        super().__init__()
        self.first, self.second = sparse.nn.SubmConv3D(2, 2, 3), sparse.nn.SubmConv3D(2, 2, 3, bias_attr=False)
        self.norm, self.down = sparse.nn.BatchNorm(2), sparse.nn.Conv3D(2, 1, 3, stride=2, padding=1)
        self.third, self.planar = sparse.nn.SubmConv3D(2, 2, 3), sparse.nn.Conv2D(2, 1, 2, stride=2)

    def forward(self, x):
        x = functional.relu(x - 1.2)
        y = sparse.nn.functional.relu(self.norm(self.first(_C_ops.sparse_to_sparse_coo(x, 4))))
        y = self.down(self.third(sparse.add(sparse.nn.functional.leaky_relu(self.second(y)), y)))
        plane = self.planar(_C_ops.sparse_to_sparse_coo(x[:, 0], 3))
        return y.to_dense(), y.values(), y.indices(), sparse.isnan(y).values(), plane.to_dense()


@model(x="float32 N W")
class Backward(nn.Layer):
    """At one of the sizes, these slices start before the first element."""

    def forward(self, x):
        edited = x * 1
        edited[:, -7::-1] = 5.0
        return x[:, -7::-1], x[:, -8:-20:-2], edited


@model(x="float32 N S 2", lengths="int64 N")
class Recurrent(nn.Layer):
    def __init__(self):
        super().__init__()
        self.tanh = nn.SimpleRNN(2, 3, 2)
        self.relu = nn.SimpleRNN(2, 1, direction="bidirect", activation="relu", time_major=True)
        self.lstm = nn.LSTM(2, 2, direction="bidirect")

    def forward(self, x, lengths):
        return self.tanh(x), self.relu(x), self.lstm(x, sequence_length=lengths + 1)


@model(x="float32 N S")
class Assertion(nn.Layer):
    """Saving drops an assertion, unless it is inside a branch or a loop."""

    def forward(self, x):
        if x.shape[0] > 1:
            assert x.shape[1] < 4
            x = x * 2
        return x


@model(x="float32 N S")
class Arrays(nn.Layer):
    def forward(self, x):
        array = paddle.tensor.create_array("float32")
        first = paddle.zeros([1], "int64")
        for position, item in ((first, x), (first + 1, x * 2), (first, x * 3)):
            paddle.tensor.array_write(item, position, array)
        joined, _ = paddle.tensor.manipulation.tensor_array_to_tensor(array, axis=1)
        return paddle.tensor.array_length(array), paddle.tensor.array_read(array, first), array[1], joined


@model(x="float32 N W")
class LastRow(nn.Layer):
    def forward(self, x):
        for row in range(paddle.shape(x)[0] + 1):
            last = x.sum(0) * row.astype("float32")
        return last
