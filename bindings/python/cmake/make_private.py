"""Give the wheel's copy of oneTBB names that nothing else in a process has.

The loader hands a loaded library to every later module that asks for its SONAME, and binds a
symbol to the first library that defines it. So both kinds of name change.
"""

from __future__ import annotations

import argparse
import importlib.metadata
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

# A library may also export parts of the C++ runtime, whose names must stay.
OWN_SYMBOL = re.compile("tbb|^TBB_")


def find_patchelf() -> str:
    """Prefer pip's, since a system's may be too old to rename symbols."""
    try:
        files = importlib.metadata.files("patchelf") or []
    except importlib.metadata.PackageNotFoundError:
        files = []
    programs = (Path(file.locate()) for file in files if file.name == "patchelf")
    return next((str(program) for program in programs if program.is_file()), "patchelf")


def own_symbols(nm: str, library: Path) -> list[str]:
    listing = subprocess.check_output([nm, "-D", "--defined-only", "-P", library], text=True)
    names = (line.split()[0].partition("@")[0] for line in listing.splitlines())
    return [name for name in names if OWN_SYMBOL.search(name)]


def add_private_copy(library: Path, package: Path, nm: str) -> None:
    """Copy `library` into `package`, and point the binaries there at the copy."""
    patchelf = find_patchelf()
    soname = subprocess.check_output([patchelf, "--print-soname", library], text=True).strip()
    copy = package / soname.replace(".so", "-respool.so", 1)
    shutil.copyfile(library, copy)
    subprocess.run([patchelf, "--set-soname", copy.name, copy], check=True)
    with tempfile.NamedTemporaryFile("w") as renames:
        renames.writelines(f"{name} respool{name}\n" for name in own_symbols(nm, library))
        renames.flush()
        for binary in package.glob("*.so*"):
            needed = subprocess.check_output([patchelf, "--print-needed", binary], text=True)
            if binary == copy or soname in needed.split():
                subprocess.run(
                    [patchelf, "--replace-needed", soname, copy.name, binary], check=True
                )
                subprocess.run(
                    [patchelf, "--rename-dynamic-symbols", renames.name, binary], check=True
                )


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("package", type=Path, help="the folder of the installed binaries")
    parser.add_argument("--nm", default="nm")
    args = parser.parse_args()
    add_private_copy(args.library, args.package, args.nm)


if __name__ == "__main__":
    main()
