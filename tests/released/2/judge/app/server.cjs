let count = 0;
let note = '';
require('node:http').createServer((request, response) => {
  const { pathname, searchParams } = new URL(request.url, 'http://app');
  if (pathname === '/add') return response.end(String((count += 1)));
  if (pathname === '/health') return response.writeHead(200).end('ok');
  note = searchParams.get('note') ?? note;
  response.setHeader('content-type', 'text/html').end(`<h1>Counter</h1><p id="count">${count}</p>
    <button onclick="fetch('/add').then((r) => r.text()).then((t) => (count.textContent = t))">Add</button>
    <form><input name="note" aria-label="Note"></form><p id="note">Last: ${note}</p>`);
}).listen(process.env.PORT, '127.0.0.1');
