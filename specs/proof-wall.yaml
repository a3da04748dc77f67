name: proof-wall
description: >-
  A wall of messages on a Hedera topic, built by two scripted turns, graded by a scripted judge, and verified on the
  simulated ledger. It needs no model, no key and no Hedera network.

prd: examples/proof-wall/prd.md
contract: contracts/proof-wall.json

seed:
  path: examples/proof-wall/seed

generator:
  provider: replay
  turns: examples/proof-wall/turns

validator:
  provider: command
  command: node
  args: ['{root}/examples/proof-wall/judge.js', '{promptFile}']

constraints:
  packageManager: npm

validators:
  static: validators/proof-wall/static.json
  commands: validators/proof-wall/commands.json
  playwright: validators/proof-wall/smoke.yaml

chainValidation:
  network: simulated
  fundingHbar: 5
  deploy:
    commands:
      - name: topic
        command: node scripts/deploy.js
        timeoutMs: 60000

maxAttempts: 2
