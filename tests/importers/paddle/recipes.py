"""What the recorder needs to know of a case."""

import inspect
from collections.abc import Callable, Mapping
from typing import NamedTuple

SIZES = [{"N": 2, "D": 4, "H": 7, "W": 10, "S": 3}, {"N": 1, "D": 5, "H": 8, "W": 6, "S": 4}]

INPUTS = {
    "x": "float32 N W",
    "y": "float32 N W",
    "row": "float32 W",
    "column": "float32 N 1",
    "scalar": "float32",
    "matrix": "float32 W S",
    "square": "float32 N S S",
    "cube": "float32 N S D",
    "signal": "float32 N 2 W",
    "image": "float32 N 2 H W",
    "pixels": "float32 N S D 2",
    "volume": "float32 N 2 S D S",
    "tiles": "float32 N 4 2 4",
    "scores": "float32 N 4",
    "theta": "float32 N 2 3",
    "pair": "float32 2",
    "mask": "bool N W",
    "ids": "int64 N W",
    "picks": "int64 D",
    "labels": "int64 N",
    "tall": "float32 N W S",
    "columns": "float32 N S 2",
    "boxes": "float32 N W 4",
    "classes": "float32 N S W",
    "regions": "float32 W 4",
    "heads": "float32 N S 2 4",
}
"""A function's parameters say which of these it takes. Floats are drawn from a normal, and integers are 0, 1 or 2."""


class Recipe(NamedTuple):
    program: Callable
    """A function, or a class of layers."""
    inputs: Mapping[str, str]
    """Each is a dtype and its dims, where a letter is a dynamic size."""
    marks: tuple[str, ...] = ()
    """The flags of `harness.Case` to set."""
    legacy: bool = False
    renamed: Mapping[str, str] = {}
    attributes: Mapping[str, object] = {}
    """For the op that `renamed` makes, in place of its twin's."""
    eager: Callable | None = None
    """What gives the results, where the saved program cannot."""


def as_recipe(case):
    if isinstance(case, Recipe):
        return case
    parameters = inspect.signature(case).parameters.values()
    return Recipe(case, {given.name: INPUTS[given.name] for given in parameters})


def _marked(case, mark):
    recipe = as_recipe(case)
    return recipe._replace(marks=(*recipe.marks, mark))


def random(case):
    return _marked(case, "random")


def by_data(case):
    return _marked(case, "depends_on_data")


def legacy(case):
    """Build it in the IR of Paddle 2, and let Paddle convert that. `jit.load` cannot run the result."""
    return as_recipe(case)._replace(legacy=True, eager=case)


def eagerly(case):
    """For a function that Paddle saves, and runs only as it is."""
    return as_recipe(case)._replace(eager=case)


def through_twin(function, twin, renamed, **attributes):
    """For a function that Paddle runs but cannot save: save its twin, and replace parts of ops' and types' names."""
    return as_recipe(twin)._replace(eager=function, renamed=renamed, attributes=attributes)


def on_gpu(twin, function):
    """For an op that Paddle saves anywhere, and runs only on a GPU: `function` says the same in other ops."""
    return through_twin(function, twin, {})
