"""numpy as the tests' independent writer of inputs and judge of results.

write NAME:SHAPE[:TYPE[:F]] ...        saves seeded values as NAME.npy
check RESULT TYPE EINSUM OPERAND ...   compares RESULT with numpy.einsum
code CASES                             runs exported functions and paths; see test-code.c
"""

import json
import sys
from pathlib import Path

import numpy as np


def write(specifications):
    generator = np.random.default_rng(2)
    for specification in specifications:
        name, shape, *rest = specification.split(":")
        dtype = np.dtype(rest[0] if rest else "f8")
        values = generator.standard_normal([int(n) for n in shape.split("x") if n])
        if dtype.kind in "iu":
            values = np.abs(values * 20) if dtype.kind == "u" else values * 20
        elif dtype.kind == "b":
            values = values > 0
        elif dtype.kind == "c":
            values = values + 1j * generator.standard_normal(values.shape)
        order = "F" if rest[1:] == ["F"] else "C"
        np.save(name, np.array(values).astype(dtype, order=order))


def check(result, dtype, einsum, *operands):
    got = np.load(result)
    wide = np.promote_types(dtype, np.float64)
    arrays = [np.load(operand).astype(wide) for operand in operands]
    want = np.einsum(einsum, *arrays, optimize=("greedy", 2**40))
    assert got.dtype == np.dtype(dtype), got.dtype
    assert got.shape == want.shape, (got.shape, want.shape)
    assert got.flags.c_contiguous
    if want.size:
        error = np.max(np.abs(got - want)) / max(np.max(np.abs(want)), 1e-300)
        assert error < 100 * np.finfo(got.dtype).eps, error


def plain_product(case, tensors):
    """Every term by indexing, and then their sum."""
    grid = np.ix_(*[np.arange(size) for size in case["sizes"]])
    terms = np.ones(case["sizes"])
    for tensor, *axes in case["inputs"]:
        terms = terms * tensors[tensor][tuple(grid[a] if a >= 0 else 0 for a in axes)]
    return terms.sum(tuple(range(case["n_output"], len(grid))))


def along_path(case, tensors):
    def letters(axes):
        return "".join(chr(ord("a") + a) if a >= 0 else "Z" for a in axes)

    inputs = ",".join(letters(axes) for _, *axes in case["inputs"])
    operands = [tensors[tensor] for tensor, *_ in case["inputs"]]
    einsum = inputs + "->" + letters(range(case["n_output"]))
    return np.einsum(einsum, *operands, optimize=eval(case["path"]))


def code(cases):
    generator = np.random.default_rng(3)
    for case in json.loads(Path(cases).read_text(encoding="utf-8")):
        tensors = [generator.uniform(0.5, 1.5, shape) for shape in case["shapes"]]
        tensors[-1] = np.asarray(tensors[-1] * (1 + 2j))
        want = plain_product(case, tensors)
        module = {}
        exec(case["code"], module)
        results = [module["contract"](*tensors)]
        if len(case["inputs"]) < 32:
            results.append(along_path(case, tensors))
        for got in results:
            assert np.shape(got) == want.shape, case
            assert np.allclose(got, want, rtol=1e-10), case


if __name__ == "__main__":
    if sys.argv[1] == "write":
        write(sys.argv[2:])
    else:
        {"check": check, "code": code}[sys.argv[1]](*sys.argv[2:])
