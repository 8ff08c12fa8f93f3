"""A benchmark's figures, for people and as JSON."""

from dataclasses import dataclass

Line = dict[str, str | float | None]


@dataclass(frozen=True)
class Table:
    title: str
    lines: list[Line]

    def __str__(self) -> str:
        keys = list(dict.fromkeys(key for line in self.lines for key in line))
        cells = [keys, *([shown(line.get(key)) for key in keys] for line in self.lines)]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        rows = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
        return "\n".join([self.title, *rows])


def shown(value: str | float | None) -> str:
    if isinstance(value, float):
        return f"{value:.2f}" if abs(value) >= 0.1 else f"{value:.2g}"
    return "-" if value is None else str(value)
