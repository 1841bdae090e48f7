"""Write the workbook with xlwt."""

import csv
from datetime import date

import xlwt

book = xlwt.Workbook()
sheet = book.add_sheet("Sales")
as_date = xlwt.easyxf(num_format_str="yyyy-mm-dd")
with open("in/sales.csv", encoding="utf-8", newline="") as file:
    rows = csv.reader(file)
    for column, title in enumerate(next(rows)):
        sheet.write(0, column, title)
    for index, values in enumerate(rows, 1):
        row = sheet.row(index)
        for column, value in enumerate([*values[:3], *map(float, values[3:6])]):
            row.write(column, value)
        row.write(6, date.fromisoformat(values[6]), as_date)
book.save("out/sales.xls")
