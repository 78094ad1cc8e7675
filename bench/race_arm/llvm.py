"""Disassembly, names and cycles, from LLVM's tools."""

from __future__ import annotations

import re
import subprocess
from pathlib import Path

# How many instructions each core decodes in a cycle. llvm-mca's own widths count micro-operations.
CORES = {"neoverse-n1": 4, "neoverse-v2": 8}


def run(tool: str, *arguments: str, text: str = "") -> str:
    command = [f"llvm-{tool}-19", *arguments]
    return subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout


def disassemble(words: list[int]) -> str:
    encoded = " ".join(hex(byte) for word in words for byte in word.to_bytes(4, "little"))
    listing = run("mc", "--disassemble", "-triple=aarch64", "-mattr=+all", text=encoded)
    return listing.removeprefix("\t.text\n")


def function_at(library: Path, offset: int) -> str:
    name = run("symbolizer", f"--obj={library}", hex(offset)).partition("\n")[0]
    return re.sub(r"(respool|neon|respool_hwy|N_NEON\w*|\(anonymous namespace\))::", "", name)


def cycles_per_instruction(listing: str, core: str) -> float:
    """If every load hits the first-level cache, and every branch is predicted."""
    # llvm-mca would charge 100 cycles for a call.
    without_calls = re.sub(r"\tbl(r?)\t", r"\tb\1\t", listing)
    options = [f"-mcpu={core}", f"-dispatch={CORES[core]}", "-mtriple=aarch64", "-iterations=1"]
    options += ["-all-views=0", "-summary-view", "-skip-unsupported-instructions=any"]
    summary = run("mca", *options, text=without_calls)
    figures = dict(re.findall(r"^([\w ]+): +(\d+)$", summary, re.MULTILINE))
    return int(figures["Total Cycles"]) / int(figures["Instructions"])
