"""The vector type of `core.simd`, which leans on numba's internals, against plain NumPy."""

import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from helpers import ROOT
from numba import njit

from phonolid.core.simd import LANES, aligned, exp, floats, load, padded, product, splat, store, tiled, total


@njit
def lanewise(left, right, whole, out):
    sums = 0.0
    for j in range(0, left.shape[1], LANES):
        a, b = load(left, (1, j)), load(right, (j,))
        store(out, (0, j), a + b)
        store(out, (1, j), a - b * splat(left[0, 0]))
        store(out, (2, j), max(a, b))
        store(out, (3, j), exp(a))
        store(out, (4, j), floats(load(whole, (j,))))
        sums += total(a)
    return sums


def test_each_operation_on_lanes():
    random, width = np.random.default_rng(0), padded(70)
    left = -random.exponential(10, (2, width)).astype(np.float32)
    left[1, :2] = 0, -1e30
    right, whole = random.normal(-10, 10, width).astype(np.float32), random.integers(-(2**31), 2**31, width, np.int32)
    out = aligned((5, width), np.float32)
    assert lanewise(left, right, whole, out) == pytest.approx(left[1].sum())
    expected = [left[1] + right, left[1] - right * left[0, 0], np.maximum(left[1], right), np.exp(left[1]), whole]
    np.testing.assert_allclose(out, expected, rtol=1e-4, atol=1e-29)
    assert out.ctypes.data % 64 == 0 and out[3].min() >= np.finfo(np.float32).tiny


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int16])
def test_products_of_any_shape(dtype):
    random = np.random.default_rng(0)
    for rows, inner, columns in random.integers(1, [30, 20, 150], (20, 3)):
        shape = tiled(rows, columns)
        if dtype is np.int16:
            # A 32-bit word holds two terms of each sum.
            left, right = (
                random.integers(-5000, 5000, (*size, 2), dtype) for size in ((shape[0], inner), (inner, shape[1]))
            )
            expected = np.einsum("ikp,kjp->ij", left, right, dtype=np.int64)
            left, right = (np.ascontiguousarray(pairs.view(np.int32)[..., 0]) for pairs in (left, right))
        else:
            left, right = (random.random(size, dtype) for size in ((shape[0], inner), (inner, shape[1])))
            expected = left.astype(float) @ right
        out = np.ones(shape, left.dtype)
        for add in (False, True):
            product(left, right, out, add)
            np.testing.assert_allclose(out[:rows, :columns], (1 + add) * expected[:rows, :columns], rtol=1e-5)


@pytest.mark.online
def test_the_kernels_agree_with_their_oracles_on_a_generic_processor(tmp_path):
    """These, the scorer's against SciPy, and the exact counter's against brute force, with no AVX or FMA."""
    chosen = "on_lanes or any_shape or log_of_the_mixture or brute_force or packed_trigrams"
    environment = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", "-q", "tests/test_kernels.py", "tests/test_counting.py", "-k", chosen]
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0 and int(re.search(r"(\d+) passed", done.stdout)[1]) > 20, done.stdout[-3000:]


def test_an_edit_to_a_file_that_a_kernel_imports_from_is_compiled_in(tmp_path):
    package = tmp_path / "phonolid"
    (package / "core").mkdir(parents=True)
    for name in ("core/kernels.py", "core/closure.py"):
        shutil.copy(ROOT / "phonolid" / name, package / name)
    (package / "__init__.py").touch()
    (package / "user.py").write_text(
        "from phonolid.core.kernels import kernel\nfrom phonolid.sizes import SIZE\n@kernel\ndef size(): return SIZE"
    )
    for size in ("3", "44"):
        (package / "sizes.py").write_text(f"SIZE = {size}")
        printed = subprocess.check_output(
            [sys.executable, "-c", "from phonolid.user import size; print(size())"], cwd=tmp_path
        )
        assert printed.decode().strip() == size
