"""What the planner can do, as the Agent Card and "help" tell it: each skill's name, description and examples."""

SKILLS = {
    "invoice": (
        "Invoice",
        "Bills an account's charges of a period, stated lines or a quote, or replaces a wrong invoice. Decides prices, "
        "VAT and credits, and returns a numbered, signed e-invoice. Ask for a draft to get a preview.",
        ["Produce the September invoice for Acme", '{"kind": "invoice", "account": "acme", "period": "2026-09"}'],
    ),
    "bill_run": (
        "Bill run",
        "Invoices every account for a period, with a child task for each, so that one's question holds up no other.",
        ["Invoice all accounts for September", '{"kind": "invoice", "account": "*", "period": "2026-09"}'],
    ),
    "quote": ("Quote", "Quotes products or free lines to an account or a new prospect.", ["Quote Acme 12 Team seats"]),
    "credit_note": (
        "Credit note",
        "Credits all or part of an invoice, at its prices and rates. By default an approver must agree.",
        ["Credit INV-2026-0001 in full"],
    ),
    "statement": (
        "Statement",
        "Lists an account's invoices, credit notes and payments.",
        ["Statement of account for Acme"],
    ),
    "reminder": ("Payment reminder", "Reminds an account of its overdue invoices.", ["Send Acme a payment reminder"]),
}


def help_text() -> str:
    skills = (
        f'- {name}: {description} For example: "{examples[0]}"' for name, description, examples in SKILLS.values()
    )
    return "\n".join(["Ask in words, or with a typed request as the Agent Card describes it.", *skills])
