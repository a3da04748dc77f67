name: transfer-smoke

server:
  command: npm run dev -- --port {port} --strictPort
  url: http://localhost:{port}
  needs: [install]

routes:
  - name: home
    path: /
    assertions:
      visibleText:
        - Send money
        - Checking
        - Savings
      selectors:
        - form[aria-label='Send money']
  - name: history
    path: /history
    assertions:
      visibleText:
        - Transfer history

forbidden:
  visibleText:
    - $NaN
    - undefined
