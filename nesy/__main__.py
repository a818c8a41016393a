"""`python -m nesy` is the `nesy` command."""

from nesy.cli import main

main()
