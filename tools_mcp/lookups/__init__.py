"""Tools that read a seller's data. Each module lists its own in TOOLS."""
