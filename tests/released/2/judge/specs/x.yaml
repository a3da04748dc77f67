prd: prd.md
seed: { path: app }
generator: { command: /bin/sh, args: [-c, 'exit 1', agent] }
contract: contract.json
validator: { provider: command, command: node, args: ['{root}/judge.mjs', '{promptFile}'] }
validators: { playwright: smoke.yaml }
