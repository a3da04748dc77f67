formatVersion: 1
description: Lets only managers approve.
answers:
  - request:member-approves
  - playwright:route:refused:status
