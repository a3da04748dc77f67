prd: prd.md
seed: { path: seed }
generator:
  command: /bin/sh
  args: [-c, 'for name in $(sed -n "s/^make //p" .harness-context/prd.md); do echo made > $name; echo $name; done', agent]
requiredFiles: [a, b]
validators: { commands: commands.json }
maxAttempts: 1
humanGate: true
