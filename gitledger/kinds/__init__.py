"""The kinds of record besides changes. `registry.py` lists them."""
