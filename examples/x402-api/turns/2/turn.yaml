formatVersion: 1
description: Has the facilitator settle each payment before it answers.
answers:
  - chain:C3
