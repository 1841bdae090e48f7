"""Write the workbook with openpyxl's streaming writer."""

import csv
from datetime import date

import openpyxl

book = openpyxl.Workbook(write_only=True)
sheet = book.create_sheet("Sales")
with open("in/sales.csv", encoding="utf-8", newline="") as file:
    rows = csv.reader(file)
    sheet.append(next(rows))
    for values in rows:
        sheet.append([*values[:3], *map(float, values[3:6]), date.fromisoformat(values[6])])
book.save("out/sales.xlsx")
