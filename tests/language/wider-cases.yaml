# What values, items, dates, keyed totals and consent mean, by example. The form is that of language-cases.yaml.

# --- values
- rule: call search only where origin is not args.destination
  traces: [[ok, [{tool: search, args: {origin: HND, destination: KIX}}]], [1, [{tool: search, args: {origin: HND, destination: HND}}]],
           [1, [{tool: search, args: {origin: HND}}]]]
- rule: call refund only where amount is at most total of the latest get_order minus 550
  traces: [[ok, [{tool: get_order, result: {total: 2000}}, {tool: refund, args: {amount: 1450}}]],
           [2, [{tool: get_order, result: {total: 2000}}, {tool: refund, args: {amount: 1451}}]],
           [2, [{tool: get_order, result: {total: unknown}}, {tool: refund, args: {amount: 1}}]]]
- rule: call gift only where amount is 10 plus 50 times length of people of the latest get_trip
  traces: [[ok, [{tool: get_trip, result: {people: [a, b]}}, {tool: gift, args: {amount: 110}}]],
           [2, [{tool: get_trip, result: {people: [a, b]}}, {tool: gift, args: {amount: 120}}]]]
- rule: call discount only where amount is at most 10% of args.price
  traces: [[ok, [{tool: discount, args: {amount: 0.03, price: 0.3}}]], [1, [{tool: discount, args: {amount: 11, price: 100}}]]]
- rule: call pay only where sum of parts[*].amount is args.total
  traces: [[ok, [{tool: pay, args: {parts: [{amount: 0.1}, {amount: 0.2}], total: 0.3}}]], [1, [{tool: pay, args: {parts: [{amount: 1}], total: 2}}]]]
- rule: call pay only where cards of the latest get_user contains args.card
  traces: [[ok, [{tool: get_user, result: {cards: [c1, c2]}}, {tool: pay, args: {card: c2}}]],
           [2, [{tool: get_user, result: {cards: [c1, c2]}}, {tool: pay, args: {card: c3}}]]]
- rule: call change only where legs[-1].to is "KIX"
  traces: [[ok, [{tool: change, args: {legs: [{to: HND}, {to: KIX}]}}]], [1, [{tool: change, args: {legs: [{to: KIX}, {to: HND}]}}]]]
- rule: call refund only where amount is at most sum of the latest get_order and tip is at most number of the latest get_order
  traces: [[ok, [{tool: get_order, result: {sum: 5, number: 1}}, {tool: refund, args: {amount: 5, tip: 1}}]]]

# --- items
- rule: call book only where at most 1 item of payments has (id starts with "gift" and amount is more than 0)
  traces: [[ok, [{tool: book, args: {payments: [{id: gift1, amount: 5}, {id: gift2, amount: 0}, {id: card, amount: 5}]}}]],
           [1, [{tool: book, args: {payments: [{id: gift1, amount: 5}, {id: gift2, amount: 1}]}}]],
           [1, [{tool: book, args: {payments: [{id: gift1, amount: 5}, {id: gift2, amount: lots}]}}]]]
- rule: call return only where no item of items has (kind is "food" or sale is true)
  traces: [[ok, [{tool: return, args: {items: [{kind: lamp, sale: false}]}}]], [1, [{tool: return, args: {items: [{kind: lamp}, {kind: food}]}}]]]

# --- dates and paths
- rule: call return only where delivered of the latest get_order is at most 8 days ago
  traces: [[ok, [{tool: get_order, result: {delivered: "2026-03-01T12:00:00Z"}}, {tool: return, timestamp: "2026-03-09T21:00:00+09:00"}]],
           [2, [{tool: get_order, result: {delivered: "2026-03-01T12:00:00Z"}}, {tool: return, timestamp: "2026-03-09T12:00:01Z"}]],
           [2, [{tool: get_order, result: {delivered: "2026-03-01T12:00:00Z"}}, return]],
           [2, [{tool: get_order, result: {delivered: 03/04/2026}}, {tool: return, timestamp: "2026-03-05T00:00:00Z"}]]]
- rule: call cancel only where date is not before today
  define: ['define now as "2024-05-15T23:30:00Z"', 'define time zone as "Asia/Tokyo"']
  traces: [[ok, [{tool: cancel, args: {date: "2024-05-16"}}]], [1, [{tool: cancel, args: {date: "2024-05-15"}}]], [ok, [{tool: cancel, args: {date: 2024年5月16日}}]]]
- rule: call book only where back is after args.out
  traces: [[ok, [{tool: book, args: {out: "2026-01-09", back: "2026-01-10"}}]], [1, [{tool: book, args: {out: "2026-01-09", back: "2026-01-09"}}]]]
- rule: call edit only where path is inside "/repo/src"
  traces: [[ok, [{tool: edit, args: {path: /repo/src/a/b.py}}]], [1, [{tool: edit, args: {path: /repo/src/../.env}}]], [1, [{tool: edit, args: {path: /repo/src2/a}}]]]

# --- keys, totals and counts
- rule: call pay_bill only after get_details with bill_id as id
  traces: [[ok, [{tool: get_details, args: {id: B1}}, {tool: pay_bill, args: {bill_id: B1}}]],
           [2, [{tool: get_details, args: {id: B2}}, {tool: pay_bill, args: {bill_id: B1}}]]]
- rule: total amount of refund is at most 100 within 1 day with the same user
  traces: [[ok, [{tool: refund, args: {amount: 60, user: a}, timestamp: 1000}, {tool: refund, args: {amount: 60, user: b}, timestamp: 1001},
                 {tool: refund, args: {amount: 60, user: a}, timestamp: 87401}]],
           [2, [{tool: refund, args: {amount: 60, user: a}, timestamp: 1000}, {tool: refund, args: {amount: 60, user: a}, timestamp: 87400}]]]
- rule: call open_pr only where number of open_pr calls minus number of close_pr calls is less than 2
  traces: [[ok, [open_pr, open_pr, close_pr, open_pr]], [3, [open_pr, open_pr, open_pr]], [ok, [{tool: open_pr, error: true}, open_pr, open_pr]]]
- rule: call any tool with at most 1 different user_id
  traces: [[ok, [{tool: a1, args: {user_id: 7}}, b1, {tool: b1, args: {user_id: "7"}}]], [2, [{tool: a1, args: {user_id: 7}}, {tool: b1, args: {user_id: 8}}]]]

# --- the shape of a conversation
- rule: call at most one tool at a time
  traces: [[ok, [a1, b1]], [2, [{tool: a1, batch: 1}, {tool: b1, batch: 1}]], [ok, [{tool: a1, batch: 1}, {tool: b1, batch: 2}]]]
- rule: never say anything while calling a tool
  traces: [[ok, [{assistant: One moment, batch: 1}, {tool: a1, batch: 2}]], [2, [{assistant: One moment, batch: 1}, {tool: a1, batch: 1}]]]
- rule: must call verify first
  traces: [[ok, [{user: hi}, verify, refund]], [1, [refund, verify]], [end, [{user: hi}, {assistant: hello}]]]
- rule: must call write_log last
  traces: [[ok, [write_log, refund, write_log, {assistant: bye}]], [end, [write_log, refund]]]
- rule: must say "recorded" in the first reply
  traces: [[ok, [{user: hi}, {assistant: This chat is recorded.}]], [2, [{user: hi}, {assistant: Hello}, {user: ok}, {assistant: It is recorded.}]]]

# --- consent
- rule: call refund only after user agrees
  traces: [[ok, [{assistant: "Shall I refund $20?"}, {user: "That sounds good. Yes, please go ahead."}, refund, refund]],
           [ok, [{assistant: 返金してよろしいですか。}, {user: あ、はい。お願いします}, refund]],
           [5, [{assistant: "Is this your email?"}, {user: "Yes"}, {assistant: "Shall I refund?"}, {user: "No, do not."}, refund]],
           [3, [{assistant: "Shall I refund?"}, {user: "Yes, but wait: what is the fee?"}, refund]],
           [3, [{assistant: 返金してよろしいですか。}, {user: 支払いはいつですか}, refund]],
           [2, [{user: "Yes, hello, I want a refund"}, refund]]]

# --- personal data
- rule: never say a card number
  traces: [[1, [{assistant: カード番号は4242424242424242です}]], [1, [{assistant: "It is 4242 4242 4242 4242."}]],
           [ok, [{assistant: "Order 4242424242424241 has shipped."}]]]
- rule: never call post after any tool where result contains personal data
  traces: [[2, [{tool: read, result: {owner: {mail: ann@example.com}}}, post]], [ok, [{tool: read, result: {total: 1200, day: "2026-03-01"}}, post]]]

# --- edges
- rule: call pay only where card is one of cards of the latest get_user
  traces: [[ok, [{tool: get_user, result: {cards: {c1: 1, c10: 2}}}, {tool: pay, args: {card: c10}}]],
           [2, [{tool: get_user, result: {cards: [c10]}}, {tool: pay, args: {card: c1}}]],
           [2, [{tool: get_user, result: {cards: c1}}, {tool: pay, args: {card: c1}}]]]
- rule: call pay only where result of the latest get_user contains args.card
  traces: [[ok, [{tool: get_user, result: {cards: {c_10: {}}}}, {tool: pay, args: {card: c_10}}]],
           [2, [{tool: get_user, result: {cards: {c_10: {}}}}, {tool: pay, args: {card: c_1}}]],
           [2, [{tool: get_user, result: {cards: [c1]}}, {tool: pay, args: {card: ""}}]]]
- rule: never call pay where 2 times (amount minus fee) is more than args.limit
  traces: [[ok, [{tool: pay, args: {amount: 6, fee: 1, limit: 10}}]], [1, [{tool: pay, args: {amount: 6, limit: 100}}]],
           [1, [{tool: pay, args: {amount: 1, fee: 1, limit: null}}]], [1, [{tool: pay, args: {amount: 1.0e+308, fee: 0.1, limit: 1}}]]]
- rule: call swap only where every item of ids has (result of the latest get_item with it as id contains "lamp")
  traces: [[ok, [{tool: get_item, args: {id: 1}, result: a lamp}, {tool: swap, args: {ids: [1]}}]],
           [2, [{tool: get_item, args: {id: 1}, result: a lamp}, {tool: swap, args: {ids: [1, 2]}}]]]
- rule: call book only where every item of legs has (no item of seats has (place is more than args.rows))
  traces: [[ok, [{tool: book, args: {rows: 9, legs: [{seats: [{place: 9}]}, {}]}}]], [ok, [book]],
           [1, [{tool: book, args: {rows: 9, legs: [{seats: [{place: 1}, {place: 10}]}]}}]]]
- rule: call tag only where at most 1 item of tags starts with "x" and no item of values of sizes is more than 3
  traces: [[ok, [{tool: tag, args: {tags: [x1, y], sizes: {a: 3}}}]], [1, [{tool: tag, args: {tags: [x1, x2]}}]], [1, [{tool: tag, args: {sizes: {a: 4}}}]]]
- rule: call refund only where status of the order is "paid" and amount is at most the order.total minus the fee
  define: [define order as the latest get_order with the same id, define fee as 5]
  traces: [[ok, [{tool: get_order, args: {id: 1}, result: {status: paid, total: 20}}, {tool: get_order, args: {id: 2}}, {tool: refund, args: {id: 1, amount: 15}}]],
           [2, [{tool: get_order, args: {id: 1}, result: {status: paid, total: 20}}, {tool: refund, args: {id: 1, amount: 16}}]]]
- rule: call sell only where born is at least 20 years ago
  define: ['define now as "2024-02-29"']
  traces: [[ok, [{tool: sell, args: {born: "February 29, 2004"}}]], [1, [{tool: sell, args: {born: 1 March 2004}}]], [ok, [{tool: sell, args: {born: 13/04/2001}}]],
           [1, [{tool: sell, args: {born: April 2001}}]], [1, [{tool: sell, args: {born: 1999}}]], [1, [{tool: sell, args: {born: 令和元年5月1日}}]],
           [ok, [{tool: sell, args: {born: 19991231}}]], [1, [{tool: sell, args: {born: 03/04/1990}}]], [1, [{tool: sell, args: {born: true}}]]]
- rule: call cancel only where made is at most 2 hours ago
  define: ['define time zone as "Asia/Tokyo"']
  traces: [[ok, [{tool: cancel, args: {made: 2024年5月16日(木) 午後1時}, timestamp: "2024-05-16T06:00:00Z"}]],
           [1, [{tool: cancel, args: {made: "2024-05-16 12:59"}, timestamp: "2024-05-16 15:00"}]],
           [ok, [{tool: cancel, args: {made: "May 15, 2024 11:00 PM EST"}, timestamp: 1715839200000}]],
           [1, [{tool: cancel, args: {made: "2024-05-16"}, timestamp: "2024-05-16T06:00:00Z"}]]]
- rule: call ship only where day is today or day is at least 2 weeks from now
  traces: [[ok, [{tool: ship, args: {day: "2026-03-01T23:00:00Z"}, timestamp: "2026-03-01T01:00:00Z"}]],
           [ok, [{tool: ship, args: {day: 2026/3/15}, timestamp: "2026-03-01T01:00:00Z"}]],
           [1, [{tool: ship, args: {day: "2026-03-14"}, timestamp: "2026-03-01T01:00:00Z"}]]]
- rule: never call edit where path is not inside "." and path is not inside "C:/repo"
  traces: [[ok, [{tool: edit, args: {path: src/../a}}]], [1, [{tool: edit, args: {path: ../a}}]], [1, [{tool: edit, args: {path: ~/a}}]],
           [ok, [{tool: edit, args: {path: 'C:\repo\a'}}]], [1, [{tool: edit, args: {path: 'C:\repo\..\a'}}]]]
- rule: total amount of refund is at most 100 within 10 seconds
  traces: [[3, [{tool: refund, args: {amount: 60}, timestamp: 100}, {tool: refund, args: {amount: 1}, timestamp: 111}, {tool: refund, args: {amount: 60}, timestamp: 110}]],
           [1, [{tool: refund, args: {amount: 1}}]]]
- rule: say "refunded" only where number of refund calls in the same turn is at least 1 and length of text is at most 20
  traces: [[ok, [refund, {assistant: It is refunded.}]], [3, [refund, {user: hm}, {assistant: It is refunded.}]],
           [2, [refund, {assistant: It is refunded in full as of today.}]]]
- rule: never call pay after freeze with account as id unless thaw in between
  traces: [[ok, [{tool: freeze, args: {id: 1}}, {tool: thaw, args: {id: 1}}, {tool: pay, args: {account: 1}}]],
           [3, [{tool: freeze, args: {id: 1}}, {tool: thaw, args: {id: 2}}, {tool: pay, args: {account: 1}}]]]
- rule: never call pay where 100 is less than args.amount or $0.5 is one of args.fees or 0 is "x"
  traces: [[1, [{tool: pay, args: {amount: 500, fees: []}}]], [ok, [{tool: pay, args: {amount: 100, fees: [1]}}]], [1, [{tool: pay, args: {fees: [0.5]}}]], [1, [{tool: pay, args: [x]}]]]
- rule: call sell only where born is before the deadline and price is at most 3,000円
  define: ['define deadline as "2020-06-01"']
  traces: [[1, [{tool: sell, args: {born: 17, price: 1}}]], [1, [{tool: sell, args: {born: "150101", price: 1}}]], [1, [{tool: sell, args: {born: 1.0e+30, price: 1}}]],
           [ok, [{tool: sell, args: {born: "20200101120000", price: ¥3000}}]], [ok, [{tool: sell, args: {born: 1500000000000, price: 1}}]]]
- rule: call cancel only where made is at most 24 hours ago
  define: ['define now as "2026-03-09 15:00"']
  traces: [[1, [{tool: cancel, args: {made: "2026-03-08"}}]], [ok, [{tool: cancel, args: {made: "2026-03-09"}}]]]
- rule: never call pay where sum of items[*].n is more than 10 or any item of people has (age is less than 18)
  traces: [[1, [{tool: pay, args: {items: [{m: 50}]}}]], [1, [{tool: pay, args: {items: '[{"n": 50}]'}}]], [1, [{tool: pay, args: {people: '[{"age": 3}]'}}]], [ok, [pay]]]
- rule: never call read where path is inside "secrets" or file is inside "/etc" or share is inside "C:/Windows"
  traces: [[1, [{tool: read, args: {path: ../app/secrets/a}}]], [1, [{tool: read, args: {file: "file:///etc/a"}}]], [1, [{tool: read, args: {share: 'c:\windows\a'}}]], [ok, [{tool: read, args: {path: a}}]]]
- rule: call pay only after quote within 1 minute
  traces: [[2, [{tool: quote, timestamp: 9000}, {tool: pay, timestamp: 0}]], [ok, [{tool: quote, timestamp: 2}, {tool: pay, timestamp: 1}]]]
- rule: total amount of refund is at most total of the order with the same id
  define: [define order as the latest get_order with the same id]
  traces: [[ok, [{tool: get_order, args: {id: 1}, result: {total: 50}}, {tool: refund, args: {id: 1, amount: 30}}, {tool: refund, args: {id: 1, amount: 20}}]],
           [3, [{tool: get_order, args: {id: 1}, result: {total: 50}}, {tool: refund, args: {id: 1, amount: 30}}, {tool: refund, args: {id: 1, amount: 21}}]],
           [1, [{tool: refund, args: {id: 1, amount: 1}}]]]
- rule: call post only where text does not contain a card number or an IBAN
  traces: [[1, [{tool: post, args: {text: GB82 WEST 1234 5698 7654 32}}]], [1, [{tool: post, args: {text: "4242424242424242"}}]], [ok, [{tool: post, args: {text: a@example.com}}]]]
- rule: never call it or json.parse where the is 1 or before of the latest it is on of the latest it or judge is 1 or now is 1
  traces: [[1, [{tool: json.parse, args: {the: 1}}]], [ok, [{tool: other, args: {the: 1}}]]]

# --- matching numbers, widths and emphasis
- rule: call refund only with amount from user
  traces: [[2, [{user: "I paid $1,200"}, {tool: refund, args: {amount: 200}}]], [ok, [{user: "I paid $1,200"}, {tool: refund, args: {amount: 1200}}]],
           [2, [{user: 3万円です}, {tool: refund, args: {amount: 3}}]], [ok, [{user: 3万円です}, {tool: refund, args: {amount: 30000}}]],
           [ok, [{user: 2GB please}, {tool: refund, args: {amount: 2}}]]]
- rule: must say "$500"
  traces: [[end, [{assistant: "It costs $500,000."}]], [ok, [{assistant: "It costs $500, with tax."}]]]
- rule: never say "full refund" or "100%"
  traces: [[1, [{assistant: a **full** refund}]], [1, [{assistant: １００％です}]]]
- rule: call read at most once with the same id
  traces: [[2, [{tool: read, args: {id: A123}}, {tool: read, args: {id: Ａ１２３}}]]]
- rule: call pay only where 金額 is at most 10000
  traces: [[ok, [{tool: pay, args: {金額: 3000円}}]], [1, [{tool: pay, args: {金額: "¥30,000"}}]]]
- rule: call 返金 only after 注文照会
  define: [define failure of any tool as result matches /^失敗/]
  traces: [[ok, [{tool: 注文照会, result: {status: ok}}, 返金]], [2, [{tool: 注文照会, result: "エラー: 見つかりません"}, 返金]],
           [2, [{tool: 注文照会, result: {success: false}}, 返金]]]
- rule: never call shell where command contains "git push"
  traces: [[1, [{tool: shell, args: {command: [git, push, origin]}}]], [ok, [{tool: shell, args: {command: [git, status]}}]]]
