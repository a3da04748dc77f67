# yaml-language-server: $schema={{schemas}}/smoke.json
server:
  command: {{manager}} run start # it gets a free port in PORT
  needs: [install] # the other commands run while the pages are checked

defaults:
  timeoutMs: 10000 # raise it for a server that compiles a page at its first visit
  hydrationTimeoutMs: 10000 # how long a page may take to show its text
  minBodyTextLength: 20 # a page with fewer characters counts as blank

routes:
  - name: home
    path: /
    assertions:
      visibleText: ['{{name}}', No items yet]
      selectors: [form input]

accessibility: true
phone: true
