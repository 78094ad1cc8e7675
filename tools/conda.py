"""Install conda-forge packages into a folder with py-rattler, which needs no conda and no root."""

from __future__ import annotations

import argparse
import asyncio
import importlib.util
import os
import subprocess
import sys
from pathlib import Path

RATTLER = "py-rattler>=0.22,<0.31"


def provide_rattler(folder: Path) -> None:
    """Make py-rattler importable, from `folder` if this Python does not have it."""
    sys.path.append(str(folder))
    if importlib.util.find_spec("rattler") is None:
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", str(folder), RATTLER]
        if subprocess.run(pip, check=False).returncode != 0:
            sys.exit("pip could not install py-rattler. Install pip or micromamba, and try again.")
        importlib.invalidate_caches()


async def install(prefix: Path, specs: list[str], platform: str | None, *, deps: bool) -> None:
    """Make `prefix` hold the packages that `specs` name, and with `deps` those that they need."""
    import rattler

    subdir = rattler.Platform(platform) if platform else rattler.Platform.current()
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        platforms=[subdir, "noarch"],
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    if not deps:
        wanted = [rattler.MatchSpec(spec) for spec in specs]
        records = [record for record in records if any(spec.matches(record) for spec in wanted)]
    await rattler.install(records, prefix, platform=subdir, show_progress=False)


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("specs", nargs="+", metavar="spec", help="such as tbb-devel=2022.1")
    parser.add_argument("--platform", help="such as linux-aarch64; by default this machine's")
    parser.add_argument("--no-deps", action="store_true", help="take only the named packages")
    args = parser.parse_intermixed_args()
    provide_rattler(Path(__file__).resolve().parents[1] / ".deps" / "rattler")
    asyncio.run(install(args.prefix.resolve(), args.specs, args.platform, deps=not args.no_deps))
    # py-rattler's threads can still hold Python objects, and then abort an orderly exit.
    os._exit(0)


if __name__ == "__main__":
    main()
