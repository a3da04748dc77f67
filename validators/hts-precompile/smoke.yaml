name: hts-precompile-smoke

server:
  command: npm run dev -- --port {port} --strictPort

routes:
  - name: forge
    path: /forge
    assertions:
      visibleText:
        - Token Forge

forbidden:
  visibleText:
    - undefined
