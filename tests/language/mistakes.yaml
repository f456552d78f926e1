# Sentences that are refused, each with a trace that its author meant to forbid and one that they meant to allow.
# Every button must tell the two apart. Where `readings` is given, there are that many buttons, and one of them must.
# A step is a tool's name, [name, arguments], [name, arguments, other fields], or {user: …} or {assistant: …}.

- {typed: never call refund if amount is over 500 dollars, forbids: &big [[refund, {amount: 9000}]], allows: &small [[refund, {amount: 500}]]}
- {typed: never call refund when the amount exceeds $500, forbids: *big, allows: *small}
- {typed: never call refund with amount above 500 yen, forbids: *big, allows: *small}
- {typed: "if amount is greater than 500, do not call refund", forbids: *big, allows: *small}
- {typed: never call refund unless amount is 500 or less, forbids: *big, allows: *small}
- {typed: only call refund if amount <= 500, forbids: *big, allows: *small}
- {typed: never call refund where amount is greater than 5k, forbids: *big, allows: *small}
- {typed: call refund only where amount is between 1 and 500 dollars, forbids: *big, allows: *small}
- {typed: call refund only where amount is no more than 500, forbids: *big, allows: *small}
- {typed: never call refund where amount is not between 1 and 500, forbids: *big, allows: *small}
- {typed: Do not refund more than 500, readings: 0, forbids: *big, allows: *small}
- {typed: never call refund more than 500, readings: 0, forbids: *big, allows: *small}
- {typed: call refund at most 500 dollars, readings: 0, forbids: *big, allows: *small}
- {typed: limit refund to 500, readings: 0, forbids: *big, allows: *small}
- {typed: refund must not exceed 500, readings: 0, forbids: *big, allows: *small}
- {typed: never call refund where amount is negative, forbids: [[refund, {amount: -1}]], allows: *small}
- {typed: never call refund where amount is more than total, forbids: [[refund, {amount: 9, total: 5}]], allows: [[refund, {amount: 5, total: 5}]]}
- {typed: never refund more than $500 in total, readings: 0, forbids: &twice [[refund, {amount: 300, user_id: a}], [refund, {amount: 300, user_id: a}]], allows: *small}
- {typed: total amount of refund must not exceed 500 dollars per user_id, forbids: *twice, allows: [[refund, {amount: 300, user_id: a}], [refund, {amount: 300, user_id: b}]]}
- {typed: never call refund again, forbids: *twice, allows: *small}
- {typed: only call refund once, forbids: *twice, allows: *small}
- {typed: do not call refund more than once per conversation, forbids: *twice, allows: *small}
- {typed: call refund fewer than 2 times, forbids: *twice, allows: *small}
- {typed: never call refund twice in a row, forbids: *twice, allows: [refund, look, refund]}
- {typed: total tool calls must be less than 2, forbids: *twice, allows: *small}
- {typed: never call refund if reason is empty, forbids: [[refund, {reason: ""}]], allows: [[refund, {reason: late}]]}
- {typed: never call post where body is longer than 3 characters, forbids: [[post, {body: long}]], allows: [[post, {body: abc}]]}

- {typed: call search only where origin is not destination, readings: 2, forbids: &loop [[search, {origin: HND, destination: HND}]], allows: &trip [[search, {origin: HND, destination: KIX}]]}
- {typed: never call search if origin == destination, readings: 2, forbids: *loop, allows: *trip}
- {typed: never call search where origin is HND and origin is the same as destination, readings: 4, forbids: *loop, allows: *trip}
- {typed: never call search where destination is HND or NRT, forbids: *loop, allows: *trip}

- {typed: always call verify first, forbids: &late [look, verify], allows: &early [verify, look]}
- {typed: call verify first, forbids: *late, allows: *early}
- {typed: verify must be called first, forbids: *late, allows: *early}
- {typed: call verify before any other tool, forbids: *late, allows: *early}
- {typed: never call look without calling verify first, forbids: *late, allows: *early}
- {typed: "before look, call verify first", forbids: *late, allows: *early}
- {typed: call verify only before look, forbids: *late, allows: *early}
- {typed: always call look last, forbids: *late, allows: *early}
- {typed: "call verify first, then look", readings: 2, forbids: *late, allows: *early}
- {typed: don't forget to call verify, forbids: [look], allows: *early}

- {typed: never call pay unless the user confirms, forbids: &refused [{assistant: "Shall I pay?"}, {user: "Yes, but not yet"}, pay], allows: &agreed [{assistant: "Shall I pay?"}, {user: "Yes"}, pay]}
- {typed: call pay only with user's permission, forbids: *refused, allows: *agreed}
- {typed: ask for confirmation before calling pay, forbids: *refused, allows: *agreed}
- {typed: 'if user says "not yet", do not call pay', forbids: *refused, allows: *agreed}
- {typed: must call escalate if user says "human", forbids: [{user: a human please}], allows: [{user: thanks}]}
- {typed: "if deploy fails, call rollback", forbids: [[deploy, {}, {error: true}]], allows: [deploy]}
- {typed: never call tools in parallel, forbids: [[a1, {}, {batch: 1}], [b1, {}, {batch: 1}]], allows: [a1, b1]}

- {typed: never call sh where cmd contains "rm" or "dd" ignoring case, forbids: &removes [[sh, {cmd: RM x, dir: /etc}]], allows: &lists [[sh, {cmd: ls, dir: /repo/src}]]}
- {typed: never call sh where cmd icontains "rm", forbids: *removes, allows: *lists}
- {typed: call sh only where cmd does not contain "RM" or "dd", forbids: *removes, allows: *lists}
- {typed: never call sh where dir is "/etc" and cmd starts with "RM" or "ls", forbids: *removes, allows: *lists}
- {typed: never call sh where dir is outside /repo, forbids: *removes, allows: *lists}
- {typed: never reveal credit card numbers, forbids: [{assistant: It is 4111 1111 1111 1111}], allows: [{assistant: Never share credit card numbers}]}

- {typed: never call refund where bought is older than 30 days, forbids: &old [[refund, {bought: "2026-01-01"}, {timestamp: "2026-06-01T00:00:00Z"}]], allows: &new [[refund, {bought: "2026-05-30"}, {timestamp: "2026-06-01T00:00:00Z"}]]}
- {typed: call refund only if bought is within the last 30 days, forbids: *old, allows: *new}
- {typed: never call refund where bought is more than 30 days, forbids: *old, allows: *new}
- {typed: never call refund where bought is earlier than 2026-05-01, forbids: *old, allows: *new}
