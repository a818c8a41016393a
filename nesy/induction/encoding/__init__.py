"""From examples and background to the machine's inputs.

`bias` completes the modes, `template` binds variables for each example, `herbrand` lists the atoms
over them, and `literals` packs those as bits. `background` and `codes` hold terms as integers.
"""
