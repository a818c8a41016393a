a ~> b.
