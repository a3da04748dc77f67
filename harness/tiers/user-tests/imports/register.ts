// Importing this file applies the redirects to Node's own `require` and `import` in a runner's process.
import { readFileSync } from 'node:fs';
import Module, { createRequire, register } from 'node:module';
import { runInThisContext } from 'node:vm';
import { ANYTHING, PLACEHOLDER, redirect, REDIRECTS_VARIABLE, rejectCheckout, type Redirects } from './redirect.js';

type ResolveFilename = (specifier: string, parent: { filename?: string } | undefined, ...rest: unknown[]) => string;

const file = process.env[REDIRECTS_VARIABLE];
if (file) {
  const redirects = JSON.parse(readFileSync(file, 'utf8')) as Redirects;
  register('./node-hooks.js', import.meta.url, { data: redirects });

  // Node 20 has no public hook for `require`. Playwright wraps this function too.
  const loader = Module as unknown as { _resolveFilename: ResolveFilename };
  const next = loader._resolveFilename.bind(Module);
  loader._resolveFilename = (specifier, parent, ...rest) => {
    const importer = parent?.filename ?? '';
    const target = redirect(redirects, importer, specifier);
    if (target?.startsWith(PLACEHOLDER)) {
      const exports: unknown = runInThisContext(`{ ${ANYTHING} anything }`);
      createRequire(import.meta.url).cache[target] = Object.assign(new Module(target), {
        exports,
        filename: target,
        loaded: true,
      });
      return target;
    }
    const resolved = next(target ?? specifier, parent, ...rest);
    if (redirects.files[importer]) rejectCheckout(redirects, resolved);
    return resolved;
  };
}
