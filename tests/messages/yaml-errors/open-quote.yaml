a: 1
b: "x
c: 3
