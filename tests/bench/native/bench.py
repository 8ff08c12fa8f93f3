"""What every benchmark is given."""

from dataclasses import dataclass
from pathlib import Path

from peer import Peer
from product import Product


@dataclass(frozen=True)
class Bench:
    product: Product
    peer: Peer
    data: Path
    rows: int | None
    tiny: bool

    def size(self, usual: int, tiny: int) -> int:
        return self.rows or (tiny if self.tiny else usual)
