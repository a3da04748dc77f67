prd: prd.md
seed: { path: seed }
requiredFiles: [a]
maxAttempts: 1
trials: 1
parallelTrials: 1
matrix:
  agents:
    right: { command: /bin/sh, args: [-c, 'echo made > a', agent] }
    wrong: { command: /bin/sh, args: [-c, 'echo made > b', agent] }
    late: { command: /bin/sh, args: [-c, 'test -n "$LOGGED_IN" && echo made > a', agent] }
