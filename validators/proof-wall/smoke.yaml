name: proof-wall-smoke

server:
  command: npm run dev -- --port {port} --strictPort

routes:
  - name: wall
    path: /
    assertions:
      visibleText:
        - Proof Wall
      selectors:
        - form[aria-label='Post a proof']

forbidden:
  visibleText:
    - undefined
