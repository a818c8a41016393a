"""Tasks on disk: a Prolog file, a Popper folder, Aleph's files or tables."""
