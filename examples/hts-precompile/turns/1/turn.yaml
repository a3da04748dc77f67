formatVersion: 1
description: Builds the forge, but its contract counts HBAR with 18 decimals, where Hedera's EVM has 8.
