formatVersion: 1
description: Mends the type error, which uncovers an exception on the history page and a double debit.
answers:
  - command:typecheck
