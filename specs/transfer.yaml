name: transfer
description: A money transfer app, built by three scripted turns and graded by a scripted judge. It needs no model and no key.

prd: examples/transfer/prd.md
contract: contracts/transfer.json

seed:
  path: examples/transfer/seed

generator:
  provider: replay
  turns: examples/transfer/turns

validator:
  provider: command
  command: node
  args: ['{root}/examples/transfer/judge.js', '{promptFile}']

semantic:
  reset: node -e "fetch('{url}/api/reset', {method:'POST'}).then((response) => process.exit(response.ok ? 0:1))"

constraints:
  packageManager: npm

validators:
  static: validators/transfer/static.json
  commands: validators/transfer/commands.json
  playwright: validators/transfer/smoke.yaml

tests:
  vitest:
    - validators/transfer/money.test.ts
  playwright:
    - validators/transfer/transfers.spec.ts

requiredFiles:
  - README.md
  - src/money.ts

secretScan:
  failOnFiles:
    - .env
  patterns:
    - name: api-key
      pattern: '(API_KEY|SECRET|TOKEN)\s*=\s*["'']?[A-Za-z0-9_-]{24,}'

maxAttempts: 3
