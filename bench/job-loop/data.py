"""Cuts the sales into files of ten lines, as shops would send them."""

from pathlib import Path

sales = Path("in/sales.csv")
header, *lines = sales.read_text().splitlines(keepends=True)
sales.unlink()
for first in range(0, len(lines), 10):
    Path(f"in/shop{first // 10}.csv").write_text(header + "".join(lines[first : first + 10]))
