formatVersion: 1
description: Scripted. It leaves a draft behind, and forgets to link the example.
