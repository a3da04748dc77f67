formatVersion: 1
description: Scripted. It links the example, and removes the draft.
answers: [output-policy, skill]
delete: [draft.txt]
