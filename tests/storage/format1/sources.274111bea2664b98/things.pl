red(a).
red(b).
red(c).
