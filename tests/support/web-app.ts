export const FILLER = '<h1>A page with quite enough text on it</h1>';

/**
 * The source of a server for these pages. A text is a page's HTML; a function's source is run as its handler. The
 * server prints nothing, so readiness cannot come from its output.
 */
export function webApp(pages: Record<string, string | { handler: string }>, host = '127.0.0.1') {
  const handlers = Object.entries(pages).map(([path, page]) => {
    const html = (text: string) =>
      `(_, response) => response.setHeader('content-type', 'text/html').end(${JSON.stringify(text)})`;
    return `${JSON.stringify(path)}: ${typeof page === 'string' ? html(page) : page.handler}`;
  });
  return `
    const pages = { ${handlers.join(',\n')} };
    require('node:http')
      .createServer((request, response) => (pages[request.url.split('?')[0]] ?? (() => response.writeHead(404).end()))(request, response))
      .listen(process.env.PORT, ${JSON.stringify(host)});`;
}
