"""Each result appears whole or not at all, as the job's do."""

import csv
from decimal import Decimal
from pathlib import Path

for source in sorted(Path("in").glob("*.csv")):
    draft = Path("out", source.name + ".part")
    with open(source, newline="") as sales, open(draft, "w", newline="") as totals:
        writer = csv.writer(totals, lineterminator="\n")
        writer.writerow(["sale_id", "total"])
        for sale in csv.DictReader(sales):
            writer.writerow([sale["sale_id"], f"{Decimal(sale['unit_price']) * int(sale['quantity']):.2f}"])
    draft.rename(Path("out", source.name))
