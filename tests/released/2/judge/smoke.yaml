server: { command: node server.cjs }
