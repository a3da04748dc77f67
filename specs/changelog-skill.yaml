name: changelog-skill
description: >-
  An Agent Skill as the product. The agent is a scripted replay, so it needs no model.
  Deliver it with `harness promote latest out/writing-changelogs`.

prd: examples/changelog-skill/prd.md

seed:
  path: examples/changelog-skill/seed

generator:
  provider: replay
  turns: examples/changelog-skill/turns

definitionOfDone:
  - An agent that has read only SKILL.md can write an entry.

skill:
  name: writing-changelogs
  maxLines: 80

output:
  maxFiles: 10
  maxBytes: 50000
  paths: [SKILL.md, references]
  symlinks: none
