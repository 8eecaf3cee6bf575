"""Money, VAT and documents. Pure: no database, no network, no clock."""
