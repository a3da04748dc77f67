import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { createConnection } from '@playwright/mcp';
import type { Page } from '@playwright/test';
import { STEP_TIMEOUT_MS } from '../steps/step.js';

export interface BrowserTools {
  call(name: string, args: object): Promise<CallToolResult>;
  close(): Promise<void>;
}

/** Playwright MCP, in this process, on a browser context that we own. The judge reaches it only through our tools. */
export async function connectPlaywrightMcp(page: Page, outputDir: string): Promise<BrowserTools> {
  const server = await createConnection(
    {
      outputDir,
      webmcp: false,
      codegen: 'none',
      snapshot: { mode: 'none' },
      timeouts: { action: STEP_TIMEOUT_MS, settle: 100 },
    },
    // It is typed against the alpha of Playwright that it pins.
    () => Promise.resolve(page.context() as never),
  );
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: 'vitest-harness', version: '1' });
  await server.connect(far);
  await client.connect(near);
  // Until it has listed the tabs, it can select none, and misses their dialogs.
  await client.callTool({ name: 'browser_tabs', arguments: { action: 'list' } });
  return {
    call: (name, args) =>
      client.callTool({ name, arguments: { ...args } }, undefined, { timeout: 180_000 }) as Promise<CallToolResult>,
    close: () => client.close(),
  };
}
