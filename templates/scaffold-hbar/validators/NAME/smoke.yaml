# yaml-language-server: $schema={{schemas}}/smoke.json
server:
  command: yarn next:dev
  timeoutMs: 180000

defaults:
  timeoutMs: 90000 # Next.js compiles a page at its first visit

routes:
  - name: feature
    path: /REPLACE_ME
    assertions:
      visibleText: [REPLACE_ME with a text that only this page has]

forbidden:
  visibleText: [Application error, Unhandled Runtime Error]
