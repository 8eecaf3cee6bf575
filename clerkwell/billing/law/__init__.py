"""Tax and invoicing law, as dated data and the few rules that read it."""
