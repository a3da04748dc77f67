name: x402-api
description: >-
  An API that charges HBAR for each call, over HTTP 402, through a facilitator that runs as a service. Its turns and its
  judge are scripted, and it needs no key. For the real thing, set network to testnet.

prd: examples/x402-api/prd.md
contract: contracts/x402-api.json

seed:
  path: examples/x402-api/seed

generator:
  provider: replay
  turns: examples/x402-api/turns

validator:
  provider: command
  command: node
  args: ['{root}/examples/x402-api/judge.js', '{promptFile}']

services:
  facilitator:
    command: node {root}/examples/x402-api/facilitator/server.js {port}
env:
  X402_FACILITATOR_URL: http://127.0.0.1:{services.facilitator.port}
  X402_PAY_TO: 0.0.2

constraints:
  packageManager: npm

validators:
  static: validators/x402-api/static.json
  commands: validators/x402-api/commands.json
  playwright: validators/x402-api/smoke.yaml

chainValidation:
  network: simulated
  fundingHbar: 10
  deploy:
    commands:
      - name: facilitator
        command: node {root}/examples/x402-api/facilitator/fund.js
        timeoutMs: 60000

maxAttempts: 2
