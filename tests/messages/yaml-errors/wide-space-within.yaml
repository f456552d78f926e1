a:
  　b: 1
