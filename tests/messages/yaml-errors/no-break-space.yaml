a: 1

# note
b: 2
