"""The internal MCP toolbox: look-ups, totals, rendering, e-invoices and signing."""
