"""Abduction: finding the labels under which a goal holds, and training networks on them."""
