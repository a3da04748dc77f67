# yaml-language-server: $schema={{schemas}}/smoke.json
server:
  command: {{manager}} run start # it gets a free port in PORT

defaults:
  timeoutMs: 10000 # raise it for a server that compiles a page at its first visit

routes:
  - name: home
    path: /
    assertions:
      visibleText: ['{{name}}', No items yet]
      selectors: [form input]

accessibility: true
phone: true
