formatVersion: 1
description: Sends real transactions again, and counts the deposit in tinybars.
answers:
  - chain:C2
