"""Short ways to write requests and to read what came of them."""

from concurrent.futures import ThreadPoolExecutor


def line(description="Set-up", unit_price=None, quantity=1, **fields):
    price = {} if unit_price is None else {"unit_price": str(unit_price)}
    return {"description": description, "quantity": str(quantity)} | price | fields


def product(sku, quantity=1, **fields):
    return {"sku": sku, "quantity": str(quantity)} | fields


def invoice(*lines, account="acme", **fields):
    return {"kind": "invoice", "account": account, "lines": list(lines)} | fields


def credit_note(number, *lines, **fields):
    return {"kind": "credit_note", "corrects": number, "lines": list(lines)} | fields


def charge(id, day, sku="team", quantity=1, account="acme", **fields):
    return {"id": id, "account": account, "date": day, "sku": sku, "quantity": quantity} | fields


def credit(id, amount, day="2026-09-20", account="acme", **fields):
    return {"id": id, "account": account, "date": day, "amount": amount} | fields


def customer(id, country, **fields):
    address = {"street": "1 Sample Street", "postal_code": "1000", "city": "Sampleton", "country": country}
    return {"id": id, "name": f"{id.title()} Trading"} | address | fields


def figures(summary):
    return summary["net"], summary["tax"], summary["total"]


def column(summary, name):
    return [each[name] for each in summary["lines"]]


def topics(summary):
    return {each["topic"] for each in summary["decisions"]}


def said(summary):
    return " ".join(each["text"] for each in summary["decisions"])


def refusal(task, state="rejected"):
    assert task.state == state, f"{task.state}: {task.text}"
    return task.data["code"]


def reason(task):
    assert task.state == "input-required", f"{task.state}: {task.text}"
    return task.data["reason"]


def race(client, *requests):
    with ThreadPoolExecutor(len(requests)) as pool:
        return list(pool.map(client.send, requests))
