name: hts-precompile
description: >-
  A Solidity contract and a page that create and mint a token through the token service's system contract, with a viem
  burner wallet. Its turns and its judge are scripted, and it needs no key. For the real thing, set network to testnet.

prd: examples/hts-precompile/prd.md
contract: contracts/hts-precompile.json

seed:
  path: examples/hts-precompile/seed

generator:
  provider: replay
  turns: examples/hts-precompile/turns

validator:
  provider: command
  command: node
  args: ['{root}/examples/hts-precompile/judge.js', '{promptFile}']

constraints:
  packageManager: npm

validators:
  static: validators/hts-precompile/static.json
  commands: validators/hts-precompile/commands.json
  playwright: validators/hts-precompile/smoke.yaml

chainValidation:
  network: simulated
  fundingHbar: 50
  deploy:
    commands:
      - name: token-forge
        command: node scripts/deploy.js
        timeoutMs: 120000

maxAttempts: 3
