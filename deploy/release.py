"""Builds a release archive for this machine's platform in target/dist, and prints its path."""

import json
import subprocess
import tarfile
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SHIPPED = ["README.md", "CHANGELOG.md", "LICENSE-*", "docs", "examples", "models/README.md", "deploy", "dashboards"]
COMPLETIONS = {"bash": "ninefold.bash", "zsh": "_ninefold", "fish": "ninefold.fish"}
NOTICES = ("licen", "copying", "copyright", "notice")


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, cwd=ROOT, text=True)


def third_party_notices(packages: list[dict[str, Any]]) -> str:
    """Each crate that is linked in, and each distinct licence file of theirs with the crates that carry it."""
    tree = output("cargo", "tree", "--locked", "--package=ninefold", "--edges=normal", "--prefix=none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    lines = ["Ninefold links these crates. Their source is on crates.io.\n"]
    carriers: dict[str, list[str]] = {}
    for package in packages:
        if package["source"] and (package["name"], f"v{package['version']}") in linked:
            lines.append(f"{package['name']} {package['version']}: {package['license']}")
            for path in sorted(Path(package["manifest_path"]).parent.rglob("*")):
                if path.is_file() and path.name.lower().startswith(NOTICES):
                    carriers.setdefault(path.read_text(errors="replace"), []).append(package["name"])
    return "\n".join([*lines, *(f"\n==== {', '.join(names)}\n\n{text}" for text, names in carriers.items())])


def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    member.mode = 0o755 if member.mode & 0o100 else 0o644
    return member


def main() -> None:
    subprocess.run(["cargo", "build", "--locked", "--release", "--bin=ninefold"], cwd=ROOT, check=True)
    platform = output("rustc", "--print=host-tuple").strip()
    metadata = json.loads(
        output("cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={platform}")
    )
    binary = Path(metadata["target_directory"]) / "release/ninefold"
    name = "-".join([*output(binary, "--version").split(), platform])
    path = Path(metadata["target_directory"]) / f"dist/{name}.tar.gz"
    path.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as temporary, tarfile.open(path, "w:gz") as archive:
        made = Path(temporary)
        (made / "THIRD-PARTY.txt").write_text(third_party_notices(metadata["packages"]))
        (made / "completions").mkdir()
        for shell, file in COMPLETIONS.items():
            (made / "completions" / file).write_text(output(binary, "completions", shell))
        archive.add(made, name, filter=anonymous)
        archive.add(binary, f"{name}/ninefold", filter=anonymous)
        for file in output("git", "ls-files", *SHIPPED).splitlines():
            archive.add(ROOT / file, f"{name}/{file}", filter=anonymous)
    print(path)


if __name__ == "__main__":
    main()
