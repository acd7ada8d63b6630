"""The window. Widgets draw state and emit intent; `window.py` wires them together."""
