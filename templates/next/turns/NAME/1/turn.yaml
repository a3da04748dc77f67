formatVersion: 1
description: A scripted turn, replayed with no model. It adds the notes.
