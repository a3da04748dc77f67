name: x402-api
description: >-
  An API that charges HBAR for each call, over HTTP 402.
  It needs a real agent and a funded ECDSA account on testnet, and has never been run.

prd: examples/x402-api/prd.md
contract: contracts/x402-api.json

seed:
  repo: https://github.com/hedera-dev/scaffold-hbar.git
  ref: main
  preflight:
    commands:
      - name: payment-settings
        command: ': "${X402_FACILITATOR_URL:?Set it to an x402 facilitator}" "${X402_PAY_TO:?Set it to the account to pay}"'

generator:
  provider: claude
  timeoutMs: 3600000

validator:
  provider: claude

skills:
  - x402-payments

constraints:
  packageManager: yarn

validators:
  static: validators/x402-api/static.json
  commands: validators/scaffold-hbar/commands.json
  playwright: validators/x402-api/smoke.yaml

secretScan:
  failOnFiles: [.env, packages/hardhat/.env, packages/nextjs/.env]

chainValidation:
  network: testnet
  fundingHbar: 10
