"""Shape-regression tests for an `nn.Module`. Run them with pytest, and with `--update-shapes` to accept a change."""

import pytest

torch = pytest.importorskip("torch")


class Tagger(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.words = torch.nn.Embedding(1000, 16)
        self.places = torch.nn.Embedding(512, 16)
        self.head = torch.nn.Conv1d(16, 5, kernel_size=3, stride=2, padding=1)

    def forward(self, tokens):
        features = self.words(tokens) + self.places(torch.arange(tokens.shape[1]))
        return self.head(features.transpose(1, 2))


@pytest.fixture(scope="module")
def program():
    sizes = {"tokens": [torch.export.Dim("batch", max=64), torch.export.Dim("seq", min=3)]}
    return torch.export.export(Tagger().eval(), (torch.zeros(2, 8, dtype=torch.int64),), dynamic_shapes=sizes)


def test_there_is_a_tag_for_every_other_token(program, assert_shapes):
    assert_shapes(program, conv1d="float32[batch, 5, (seq + 1) // 2]")


def test_the_model_takes_the_sizes_that_it_took(program, shape_snapshot):
    shape_snapshot(program)
