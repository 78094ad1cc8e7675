"""Prints what a call from Python costs, on a tensor so small that the kernel hardly counts."""

import timeit

import numpy as np
import torch

import respool

CALLS = 20_000

x = np.zeros((1, 1, 2, 2), "float32")
y = np.zeros((1, 1, 4, 4), "float32")
torch_x, torch_y = torch.from_numpy(x), torch.from_numpy(y)
plan = respool.plan(respool.resize, x, sizes=[1, 1, 4, 4], mode="nearest")

for call in [
    "plan(x, out=y)",
    "plan(x)",
    "plan(torch_x, out=torch_y)",
    'respool.resize(x, sizes=[1, 1, 4, 4], mode="nearest", out=y)',
    'respool.resize(x, sizes=[1, 1, 4, 4], mode="nearest")',
]:
    best = min(timeit.repeat(call, number=CALLS, repeat=20, globals=globals()))
    print(f"{best / CALLS * 1e6:5.2f} us  {call}")
