formatVersion: 1
description: Stores the content of a receipt.
answers:
  - semantic:C1
