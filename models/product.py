"""Runs the Rust code that training needs. Cargo builds it, unless NINEFOLD and NINEFOLD_CUTTER name the programs."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DEFAULT_BUNDLE = ROOT / "models/default"


def program(variable: str, target: str) -> list[str]:
    cargo = ["cargo", "run", "--quiet", "--release", f"--manifest-path={ROOT / 'Cargo.toml'}", target, "--"]
    return [os.environ[variable]] if variable in os.environ else cargo


def ninefold(*arguments: str | Path) -> None:
    if code := subprocess.run([*program("NINEFOLD", "--bin=ninefold"), *arguments], check=False).returncode:
        raise SystemExit(code)


def printed(*arguments: str | Path) -> str:
    """What `ninefold` prints. Its messages are shown only if it fails."""
    command = [*program("NINEFOLD", "--bin=ninefold"), *arguments]
    ended = subprocess.run(command, check=False, capture_output=True, text=True)
    if ended.returncode:
        raise SystemExit(ended.stderr)
    return ended.stdout


def cut(out: Path, kinds: list[str], seeds: range, bundle: Path, *origin: str | Path) -> None:
    """Cuts `OUT.KIND` for each kind, unless it is there already."""
    kinds = [kind for kind in kinds if not out.with_suffix(f".{kind}").exists()]
    if not kinds:
        return
    part = out.with_name(f"{out.name}-part")
    options = [f"--kinds={','.join(kinds)}", f"--seed={seeds.start}", f"--count={len(seeds)}"]
    cutter = program("NINEFOLD_CUTTER", "--example=cut")
    subprocess.run([*cutter, "--out", part, "--model", bundle, *options, *origin], check=True)
    for kind in kinds:
        part.with_suffix(f".{kind}").replace(out.with_suffix(f".{kind}"))
