tools:
  - name: refund
    parameters:
      properties:
        order_id: {type: string}
        reason: {enum: [damaged, late]}
        items: {type: array, items: {properties: {sku: {type: string}}}}
  - {name: get_order, parameters: {properties: {order_id: {type: string}}}}
  - {name: ping, parameters: {type: object, properties: {}}}
rules:
  - never call shell
  - never call refnd
  - never call "delete_*"
  - never call ping where host is 1
  - never call refund where status is 1
  - never call refund where orderid is 1
  - call refund only after ping with the same order_id
  - call refund or ping only after get_order with the same order_id
  - never call refund where reason is "damagd"
  - never call refund where reason is "other"
  - never call refund where items[*].sku is "x"
  - rule: call get_order at most once
    allows: [[get_order, get_order]]
    rejects: [[get_order]]
