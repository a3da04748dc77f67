formatVersion: 1
description: Makes the error go away by keeping the tokens in the page. The judge passes it, and the ledger does not.
answers:
  - semantic:C2
