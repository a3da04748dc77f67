name: hts-precompile
description: >-
  A contract and a page that create and mint a token through the token service's precompile.
  It needs a real agent and a funded ECDSA account on testnet, and has never been run.

prd: examples/hts-precompile/prd.md
contract: contracts/hts-precompile.json

seed:
  repo: https://github.com/hedera-dev/scaffold-hbar.git
  ref: main

generator:
  provider: claude
  timeoutMs: 3600000

validator:
  provider: claude

skills:
  - hts-system-contract

constraints:
  packageManager: yarn

validators:
  static: validators/hts-precompile/static.json
  commands: validators/scaffold-hbar/commands.json
  playwright: validators/hts-precompile/smoke.yaml

secretScan:
  failOnFiles: [.env, packages/hardhat/.env, packages/nextjs/.env]

chainValidation:
  network: testnet
  # A token's creation is the dear step, and vetting a recording repeats it twice.
  fundingHbar: 150
  expose:
    envVars: [__RUNTIME_DEPLOYER_PRIVATE_KEY]
  deploy:
    commands:
      - name: token-forge
        command: yarn workspace @sh/hardhat hardhat deploy --network hederaTestnet
        timeoutMs: 300000
