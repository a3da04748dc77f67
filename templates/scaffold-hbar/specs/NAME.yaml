# yaml-language-server: $schema={{schemas}}/spec.json
# Paths are relative to the parent of this folder.
name: '{{name}}'
description: REPLACE_ME with one line on what this template shows.

prd: docs/prds/{{name}}.md
contract: validators/{{name}}/contract.json

seed:
  repo: https://github.com/hedera-dev/scaffold-hbar.git
  ref: main
  preflight:
    commands: [yarn install]

generator: { provider: {{agent}}, timeoutMs: 3600000 }

# Names from the harness's skills-index.json, such as hedera-consensus-service or hedera-token-service.
skills: []

constraints:
  packageManager: yarn
  workspaces: [packages/nextjs]
  forbiddenCommands: [npm install, npm run, pnpm install, pnpm run]

templateMetadata: { name: '{{name}}', frontend: nextjs-app, solidityFramework: none }

validators:
  static: validators/{{name}}/static.json
  commands: validators/{{name}}/commands.json
  playwright: validators/{{name}}/smoke.yaml

secretScan:
  failOnFiles: [.env, packages/nextjs/.env, packages/hardhat/.env]
  patterns:
    - name: private-key
      pattern: '(PRIVATE|OPERATOR)_KEY\s*=\s*(0x)?[\da-fA-F]{32,}'

# Tier 3: a second agent grades the contract in a browser.
# validator: { provider: {{agent}} }

# Tier 3.5: a funded test signer, and proof from the ledger. It needs Tier 3, the package @hiero-ledger/sdk, and an
# ECDSA account in HEDERA_OPERATOR_ID and HEDERA_OPERATOR_KEY.
# chainValidation: { network: testnet, fundingHbar: 10 }

# The seed's sample tests, which the agent may replace. Every other test must keep passing.
allowTestChanges: ['packages/{hardhat,foundry}/test']

maxAttempts: 3
