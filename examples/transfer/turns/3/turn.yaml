formatVersion: 1
description: Handles an empty history, and remembers each idempotency key.
answers:
  - playwright:route:history:console
  - playwright:test:validators/transfer/transfers.spec.ts:a retried transfer returns the first result and debits once
