"""Mirror the engine's C sources into a binding, so that its package builds on its own.

Files are compared by content: an unchanged copy keeps its modification time and causes no rebuild.
"""

import argparse
import sys
from pathlib import Path

ENGINE = Path(__file__).resolve().parents[2] / "packages" / "basis-c"
PATTERNS = ("include/**/*.h", "src/**/*.h", "src/**/*.c")


def read_sources(engine: Path) -> dict[Path, bytes]:
    """The contents of each file that a binding compiles, by path within the engine."""
    paths = sorted(path for pattern in PATTERNS for path in engine.glob(pattern))
    return {path.relative_to(engine): path.read_bytes() for path in paths}


def read_copy(copy: Path) -> dict[Path, bytes]:
    paths = sorted(path for path in copy.rglob("*") if path.is_file())
    return {path.relative_to(copy): path.read_bytes() for path in paths}


def differences(sources: dict[Path, bytes], copy: Path) -> dict[Path, str]:
    """Each file of the copy that is "stale" (gone from the engine), "missing" or "changed"."""
    copied = read_copy(copy)
    found = {path: "stale" for path in copied if path not in sources}
    for path, content in sources.items():
        if copied.get(path) != content:
            found[path] = "changed" if path in copied else "missing"
    return found


def update(sources: dict[Path, bytes], copy: Path) -> None:
    for path, state in differences(sources, copy).items():
        target = copy / path
        if state == "stale":
            target.unlink()
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(sources[path])
    for folder in sorted(copy.rglob("*"), reverse=True):  # children before their parents
        if folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("copy", type=Path, help="the binding's csrc folder")
    parser.add_argument("--engine", type=Path, default=ENGINE, help="default: packages/basis-c")
    parser.add_argument("--check", action="store_true", help="write nothing; fail if out of date")
    args = parser.parse_args(argv)

    # An update deletes whatever the engine lacks, so a mistyped path must not get that far.
    if args.copy.resolve().name != "csrc":
        parser.error(f"the copy must be a folder named csrc, not {args.copy}")
    sources = read_sources(args.engine)
    if not sources:
        parser.error(f"no C sources in {args.engine}")

    if not args.check:
        update(sources, args.copy)
        return 0
    found = differences(sources, args.copy)
    for path, state in found.items():
        print(f"{state}: {args.copy / path}", file=sys.stderr)
    if found:
        print(f"To repair: python tools/gen-csrc/gen_csrc.py {args.copy}", file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
