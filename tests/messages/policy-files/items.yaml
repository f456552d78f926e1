rules:
  - {name: x, rule: must call a1}
  - {name: x, rule: must call b1}
  - {rule: must call c1, warn: must call d1}
  - {name: y, rule: define reads as get}
  - {rule: must call e1, allows: [[{tool: e1, reslt: 1}]]}
  - {rule: must call f1, allows: [[{tool: f1, user: hi}]]}
  - never say "note: secret"
  - never call post where channel is "a #b"
