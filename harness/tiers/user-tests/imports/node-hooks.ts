// Node's module hooks for `import`. They run in a thread of their own.
import type { InitializeHook, ResolveHook } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { ANYTHING, PLACEHOLDER, redirect, rejectCheckout, type Redirects } from './redirect.js';

let redirects: Redirects;

export const initialize: InitializeHook<Redirects> = (data) => void (redirects = data);

export const resolve: ResolveHook = async (specifier, context, next) => {
  if (!context.parentURL?.startsWith('file:')) return next(specifier, context);
  const importer = fileURLToPath(context.parentURL);
  const target = redirect(redirects, importer, specifier);
  if (target?.startsWith(PLACEHOLDER)) {
    const names = [...new Set(['default', ...redirects.names])].map((name) => `anything as ${name}`);
    const url =
      context.importAttributes.type === 'json'
        ? 'data:application/json,{}'
        : `data:text/javascript,${encodeURIComponent(`${ANYTHING} export { ${names.join(', ')} };`)}`;
    return { url, shortCircuit: true };
  }
  const resolved = await next(target ? pathToFileURL(target).href : specifier, context);
  if (redirects.files[importer] && resolved.url.startsWith('file:'))
    rejectCheckout(redirects, fileURLToPath(resolved.url));
  return resolved;
};
