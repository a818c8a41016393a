"""From the machine's clauses to a few rules (`distil`, `cover`) or a `vote`, led by `growth`."""
