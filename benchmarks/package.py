"""The Python package, beside `run` on the same photos."""

import time
from collections.abc import Callable
from pathlib import Path

import photos
import system

SETS = {"eval/newspaper": 1000, "eval/assistant": 1000}


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def measure(name: str, files: list[bytes], folder: Path) -> None:
    # The other parts do without the package.
    import ninefold

    folder.mkdir()
    paths = [folder / f"{number}.jpg" for number in range(len(files))]
    for path, file in zip(paths, files, strict=True):
        path.write_bytes(file)
    reader = ninefold.Reader(device="cpu")
    reader.read(files[0])
    command = system.run(folder).cpu_seconds
    many = cpu_seconds(lambda: reader.read_many(paths))
    single = cpu_seconds(lambda: [reader.read(file) for file in files])
    each = command / len(files) * 1e3
    print(
        f"{name:24}run {each:.2f} ms an image; read_many {many / command:.2f} times that, read {single / command:.2f}"
    )


def cost(data: Path, scratch: Path) -> None:
    for index, (name, count) in enumerate(SETS.items()):
        measure(name, (photos.read(data / name) * count)[:count], scratch / str(index))
