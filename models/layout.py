"""What the Rust code has settled (crates/trainset/src/layout.rs): the rows of crops, and other sizes."""

import json
from pathlib import Path

_LAYOUT = json.loads(Path(__file__).with_suffix(".json").read_text())

CLASSES: int = _LAYOUT["classes"]
POSES: int = _LAYOUT["poses"]
UNKNOWN: int = _LAYOUT["unknown"]
PLACES: int = _LAYOUT["places"]
LOCATOR_SIDE: int = _LAYOUT["locator_side"]
TRACER_MARGIN: float = _LAYOUT["tracer_margin"]
SPOT_SCALE: float = _LAYOUT["spot_scale"]
GRID_TILE: int = _LAYOUT["grid_tile"]
PAGE_PARTS: list[int] = _LAYOUT["page_parts"]
TILE: int = _LAYOUT["atlas"]["tile"]
INK_HEIGHT: float = _LAYOUT["atlas"]["ink_height"]
ROWS_A_HAND: int = _LAYOUT["atlas"]["rows_a_hand"]
FIELDS: dict[str, list[tuple[str, str, list[int] | None]]] = _LAYOUT["rows"]
