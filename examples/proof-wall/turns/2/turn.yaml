formatVersion: 1
description: Signs each proof with the burner key and sends it to the topic.
answers:
  - chain:C3
