; No number of a summary entry has a sign, apart from those of a range.
^0 = module: (path: "", hash: (0, 0, 0, 0, -1)) ; expect: syntax
