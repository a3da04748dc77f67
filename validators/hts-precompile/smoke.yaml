name: hts-precompile-smoke

server:
  command: yarn next:dev
  timeoutMs: 180000

defaults:
  timeoutMs: 90000

routes:
  - name: home
    path: /
  - name: forge
    path: /forge
    assertions:
      visibleText:
        - Token Forge

forbidden:
  visibleText:
    - Unhandled Runtime Error
