a:
  b: 1
