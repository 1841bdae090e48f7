"""Replace the workbook with its cells' values."""

from pathlib import Path

import openpyxl

book = Path("out/sales.xlsx")
rows = openpyxl.load_workbook(book, read_only=True)["Sales"].values
Path("out/sales.txt").write_text("".join(f"{row}\n" for row in rows), encoding="utf-8")
book.unlink()
