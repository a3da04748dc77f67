# yaml-language-server: $schema={{schemas}}/spec.json
# Paths are relative to the parent of this folder.
name: '{{name}}'

prd: docs/prds/{{name}}.md
contract: validators/{{name}}/contract.json

# A Next.js app with login, SQLite and mail.
seed: { path: seeds/{{name}} }

# No model: this replays a scripted turn that builds the starter brief, and no other.
# For a real agent, make it { provider: {{agent}} } and delete turns/{{name}}.
generator: { provider: replay, turns: turns/{{name}} }

# A second agent, which grades the contract in a browser:
# validator: { provider: {{agent}} }

# Started before the commands and for each turn. A database would be: db: { command: ./scripts/postgres.sh {port} }
services:
  mail: { builtin: mailbox }
env:
  SMTP_URL: smtp://127.0.0.1:{services.mail.port}
  NEXT_TELEMETRY_DISABLED: 1
reset: node db/reset.js

users:
  ada:
    login:
      path: /login
      fill: { Email: ada@example.test, Password: demo-password }
      click: Log in
  bob:
    login:
      path: /login
      fill: { Email: bob@example.test, Password: demo-password }
      click: Log in
  grace:
    login:
      path: /login
      fill: { Email: grace@example.test, Password: demo-password }
      click: Log in

validators:
  commands: validators/{{name}}/commands.json
  playwright: validators/{{name}}/smoke.yaml

tests:
  playwright: [{ file: validators/{{name}}/journeys.mts, as: ada }]

constraints: { packageManager: {{manager}} }
protectedPaths: ['package.json#scripts.build']
# Tests of the seed that the agent may replace, as paths or globs. Every other test must keep passing.
allowTestChanges: ['**/{example,sample}.test.*']
maxAttempts: 3
