// Node preloads this in every child. It queues what a full FIFO does not take, and drops the queue at `process.exit()`.
import fs = require('node:fs');

for (const [descriptor, name] of [
  [1, 'stdout'],
  [2, 'stderr'],
] as const) {
  // After a plain stat of a FIFO, Node's `realpathSync` stops following links, and modules are resolved wrongly.
  if (!fs.fstatSync(descriptor, { bigint: true }).isFIFO()) continue;
  (process[name] as { _handle?: { setBlocking?(blocks: boolean): void } })._handle?.setBlocking?.(true);
}
