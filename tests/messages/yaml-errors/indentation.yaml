a:
  b: |
    text
    　字下げ
 c: 1
