# yaml-language-server: $schema={{schemas}}/spec.json
# Paths are relative to the parent of this folder.
name: '{{name}}'

prd: docs/prds/{{name}}.md
contract: validators/{{name}}/contract.json

# What the agent starts from. For a git repository: { repo: URL or path, ref: main }
seed: { path: seeds/{{name}} }

# No model: this replays a scripted turn that builds the starter brief, and no other.
# For a real agent, make it { provider: {{agent}} } and delete turns/{{name}}.
generator: { provider: replay, turns: turns/{{name}} }

# A second agent, which grades the contract in a browser:
# validator: { provider: {{agent}} }

validators:
  static: validators/{{name}}/static.json
  commands: validators/{{name}}/commands.json
  {{browser}}playwright: validators/{{name}}/smoke.yaml

{{browser}}tests: { playwright: [validators/{{name}}/journeys.mts] }

constraints: { packageManager: {{manager}} }
protectedPaths: ['package.json#scripts.check']
# Tests of the seed that the agent may replace, as paths or globs. Every other test must keep passing.
allowTestChanges: ['**/{example,sample}.test.*']
maxAttempts: 3
