"""What the law asks about a seller."""

from clerkwell.billing.fields import Name
from clerkwell.billing.parties import Issuer


class Taxpayer(Issuer):
    directors: list[Name] = []
