"""Replace the workbook with its cells' types and values."""

from pathlib import Path

import xlrd

book = Path("out/sales.xls")
rows = xlrd.open_workbook(book).sheet_by_name("Sales").get_rows()
Path("out/sales.txt").write_text("".join(f"{row}\n" for row in rows), encoding="utf-8")
book.unlink()
