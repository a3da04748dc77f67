formatVersion: 1
description: Builds a wall that looks right, but only pretends to post. The judge passes it, and the ledger does not.
