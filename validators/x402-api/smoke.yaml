name: x402-api-smoke

server:
  command: yarn next:dev
  timeoutMs: 180000

defaults:
  timeoutMs: 90000

routes:
  - name: home
    path: /
  - name: meter
    path: /meter
    assertions:
      visibleText:
        - Word Meter

forbidden:
  visibleText:
    - Unhandled Runtime Error
