"""How often the figure check accepts true figures, and how often wrong ones.

PYTHONPATH=benches python3 -m figures ALALA DATA benches/figures/b.toml
"""
