formatVersion: 1
description: Builds the app. Any user may approve, and a receipt is stored without its content.
