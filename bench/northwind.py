"""The main job on real input: every Northwind customer's invoice, asked for in words, one after the other.

DATA is a folder with customers.csv, products.csv and order_lines.csv. docs/speed.md lists their columns.
"""

import csv
import random
import re
from collections import Counter
from decimal import Decimal
from functools import partial
from pathlib import Path
from statistics import median

import pycountry
from stdnum.eu import vat

from bench.agent import Agent, Json, command, data_of, message, running, timed
from bench.yardstick import stock_seconds

_IMPORTS = {
    "accounts": ("customers.csv", "id=customer_id", "name=company_name", "street=address"),
    "products": ("products.csv", "sku=product_id", "name=product_name", "price=unit_price"),
    "charges": ("order_lines.csv", "id=line_id", "account=customer_id", "date=order_date", "sku=product_id"),
}
# The data has no VAT ids, so the answers are made up in these shapes until a checksum fits.
_SHAPES = {
    "AT": "U########",
    "BE": "0#########",
    "DK": "########",
    "ES": "B########",
    "FI": "########",
    "FR": "###########",
    "IE": "#######T",
    "IT": "#######001#",
    "PL": "##########",
    "PT": "5########",
    "SE": "##########01",
}


def run(data: Path, settings: Path) -> None:
    with running(settings.read_text(encoding="utf-8")) as agent:
        for kind, (name, *mapping) in _IMPORTS.items():
            command("import", kind, data / name, *(f"--map={each}" for each in mapping))
        approver = Agent(agent.url, "controller")
        agent.call("SendMessage", message("help"))  # Waits for the workers to start.
        outcomes: Counter[str] = Counter()
        summaries, seconds, stock = [], [], []
        for customer in _rows(data / "customers.csv"):
            took, (task, pauses) = timed(partial(_invoice, agent, approver, customer))
            outcomes[" after ".join([data_of(task["status"]["message"]).get("code", "completed"), *pauses])] += 1
            if "artifacts" in task:
                summaries.append(data_of(task["artifacts"][0]))
                seconds.append(took)
                stock.append(stock_seconds(summaries[-1]["number"]))

    counts = [int(each["number"].rpartition("-")[2]) for each in summaries]
    exact = sum(
        Decimal(row["unit_price"]) * Decimal(row["quantity"]) * (1 - Decimal(row["discount_percent"]) / 100)
        for row in _rows(data / "order_lines.csv")
    )
    print(*(f"{count:4} {outcome}" for outcome, count in outcomes.most_common()), sep="\n")
    print(f"Numbers without a gap: {counts == list(range(1, len(counts) + 1))}")
    print(f"Net: {sum(Decimal(each['net']) for each in summaries):,} against the data's unrounded {exact:,.2f}")
    print(f"Whole tasks: {sum(seconds):.1f} s, median {1000 * median(seconds):.0f} ms")
    print(f"Stock WeasyPrint, printing only: {sum(stock):.1f} s. Ratio: {sum(seconds) / sum(stock):.2f}")


def _invoice(agent: Agent, approver: Agent, customer: dict[str, str]) -> tuple[Json, list[str]]:
    task, pauses = agent.send(f"Produce the invoice for {customer['company_name']} for July 2024 to May 2026"), []
    while task["status"]["state"] == "TASK_STATE_INPUT_REQUIRED":
        question = data_of(task["status"]["message"])
        if question["reason"] == "missing" and question["schema"]["required"] == ["vat_id"] and not pauses:
            pauses.append("giving a VAT id")
            task = agent.send({"vat_id": _made_up_vat_id(customer)}, taskId=task["id"])
        elif question["reason"] == "approval":
            pauses.append("an approval")
            task = approver.send({"decision": "approve"}, taskId=task["id"])
        else:
            raise SystemExit(f"{customer['company_name']}: {task['status']['message']['parts'][0]['text']}")
    return task, pauses


def _made_up_vat_id(customer: dict[str, str]) -> str:
    country, chance = pycountry.countries.lookup(customer["country"]).alpha_2, random.Random(customer["customer_id"])
    while not vat.is_valid(number := country + re.sub("#", lambda _: str(chance.randrange(10)), _SHAPES[country])):
        pass
    return number


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
