name: x402-api-smoke

server:
  command: npm run dev -- --port {port} --strictPort

routes:
  - name: meter
    path: /meter
    assertions:
      visibleText:
        - Word Meter

forbidden:
  visibleText:
    - undefined
