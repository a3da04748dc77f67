formatVersion: 1
description: Has each payment verified, but never settled. The judge passes it, and the ledger does not.
