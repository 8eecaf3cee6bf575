"""Puts messages to the planner as a worker does, with the form that the model is to answer with."""

from agent.planner.understanding import understand
from clerkwell.errors import Refusal
from clerkwell.settings import LanguageModel, settings
from clerkwell.tasks.lifecycle import Heard
from clerkwell.tasks.message import Message
from clerkwell.tasks.plan import Plan
from clerkwell.tasks.request import Request
from tests.clients import message
from tests.reading.company import short

# The grammar knows no Spanish, so it stays uncertain of this however much English it learns.
SPANISH = "Presupuesto Birch Lane: 3 grinders"


def configure(monkeypatch, **model):
    monkeypatch.setitem(vars(settings()), "model", LanguageModel(**model) if model else None)


def line(what, quantity=None, **quotes):
    return {"what": what, "quantity": quantity} | quotes


def document(kind="invoice", asked_with="invoice", customer="Birch Lane", **quotes):
    return {"kind": kind, "asked_with": asked_with, "customer": customer} | quotes


GRINDERS = document("quote", "Presupuesto", lines=[line("grinders", "3")])


class Desk:
    def __init__(self, situation, model):
        self.situation, self.model = situation, model

    def ask(self, content, *documents, **form):
        self.model.answer = {"documents": documents} | form
        self.plan, self.preview = Plan(), False
        return self.answer(content)

    def answer(self, *contents):
        """The requests in short, "confirm: " and a proposal, another question's reason, or a refusal's code."""
        heard = Heard(sender=self.situation.caller, message=Message(id="1", parts=message(*contents)["parts"]))
        try:
            progress = understand(self.situation, self.plan, heard, preview=self.preview)
        except Refusal as refusal:
            return refusal.code
        self.plan, self.preview = progress.plan, self.preview or progress.preview
        if not self.question:
            return short(item.request for item in self.plan.items)
        proposal = short(Request(**each) for each in self.question.data.get("proposal", []))
        return f"confirm: {proposal}" if proposal else self.question.reason

    @property
    def question(self):
        return self.plan.question

    @property
    def unused(self):
        return self.question.data["unused_text"]

    @property
    def is_from_model(self):
        return bool(self.question and "model" in self.question.memo)
