"""Read the workbook with xlrd."""

import csv

import xlrd

sheet = xlrd.open_workbook("in/sales.xls").sheet_by_name("Sales")
with open("out/sales.csv", "w", encoding="utf-8", newline="") as file:
    out = csv.writer(file, lineterminator="\n")
    out.writerow(sheet.row_values(0))
    for index in range(1, sheet.nrows):
        *texts, units, price, total, day = sheet.row_values(index)
        out.writerow([*texts, int(units), f"{price:.2f}", f"{total:.2f}", xlrd.xldate_as_datetime(day, 0).date()])
