"""What must be known before an engine runs. `cargo xtask generate` writes it from the Rust side."""

import json
from pathlib import Path
from typing import Any

Json = dict[str, Any]

DECLARED: Json = json.loads(Path(__file__).with_name("declared.json").read_bytes())
