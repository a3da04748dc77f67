name: expenses
description: An app with roles, uploads, an export and mail, on the Next.js starter. Its turns and its judge are scripted.

prd: examples/expenses/prd.md
contract: contracts/expenses.json

seed:
  path: templates/next/seeds/NAME
  preflight: { commands: [cp _gitignore .gitignore] } # as `harness init` does

generator:
  provider: replay
  turns: examples/expenses/turns

validator:
  provider: command
  command: node
  args: ['{root}/examples/expenses/judge.js', '{promptFile}']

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

constraints:
  packageManager: npm

validators:
  commands: validators/expenses/commands.json
  playwright: validators/expenses/smoke.yaml

maxAttempts: 3
