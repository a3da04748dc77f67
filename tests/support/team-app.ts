import { webApp } from './web-app.js';

const page = (html: string) => `response.setHeader('content-type', 'text/html; charset=utf-8').end(${html})`;
const handler = (body: string) => ({ handler: `async (request, response) => { ${body} }` });
const guarded = (body: string) =>
  handler(`const user = userOf(request);
    if (!user) return response.writeHead(302, { location: '/login' }).end();
    ${body}`);

export function formLogin(name: string, password = 'right') {
  return { login: { path: '/login', fill: { Name: name, Password: password }, click: 'Log in' } };
}

/** An app with logins, a manager "grace", a token, notes, mail and a reset. `pages` are added to its own. */
export function teamApp(pages: Parameters<typeof webApp>[0] = {}) {
  const prelude = `
    const { text } = require('node:stream/consumers');
    let sessions = new Map(), notes = [];
    const userOf = ({ headers }) =>
      headers.authorization === 'Bearer ' + process.env.TOKEN ? 'robot' : sessions.get(/sid=(\\w+)/.exec(headers.cookie)?.[1]);
    const mail = (to, body) => new Promise((resolve) => {
      const lines = ['EHLO app', 'MAIL FROM:<app@example.test>', 'RCPT TO:<' + to + '>', 'DATA', 'Subject: News\\r\\n\\r\\n' + body + '\\r\\n.', 'QUIT'];
      const socket = require('node:net').connect(process.env.SMTP_PORT, '127.0.0.1').on('close', resolve);
      socket.on('data', (data) => /^\\d+ /m.test(data) && lines.length > 0 && socket.write(lines.shift() + '\\r\\n'));
    });`;
  return (
    prelude +
    webApp({
      '/login': `<h1>Log in to the team app</h1><form method="post" action="/session"><label>Name <input name="name"></label>
        <input name="password" type="password" placeholder="Password"><button>Log in</button></form>`,
      '/session': handler(`const form = new URLSearchParams(await text(request)), id = 's' + process.hrtime.bigint();
        if (form.get('password') !== (process.env.ACCEPTED ?? 'right'))
          return response.writeHead(303, { location: '/login?tried=' + encodeURIComponent(form.get('password')) }).end();
        sessions.set(id, form.get('name'));
        response.writeHead(303, { 'set-cookie': 'sid=' + id, location: '/' }).end();`),
      '/reset': handler('sessions = new Map(); notes = []; response.end();'),
      '/': guarded(
        page(
          `'<h1>The notes that ' + user + ' can see</h1><ul>' + notes.map((note) => '<li>' + note.text).join('') + '</ul>'`,
        ),
      ),
      '/admin': guarded(
        `if (user !== 'grace') return response.writeHead(403).end(); ${page("'<h1>The page for managers</h1>'")}`,
      ),
      '/notes': guarded(`if (request.method === 'POST') {
          const note = { ...JSON.parse(await text(request)), id: notes.length + 7, by: user };
          notes.push(note);
          if (note.tell) await mail(note.tell, note.text + ' http://localhost:' + process.env.PORT + '/?note=' + note.id);
          return response.writeHead(201, { 'content-type': 'application/json' }).end(JSON.stringify(note));
        }
        const id = new URL(request.url, 'http://app').searchParams.get('id');
        response.end(JSON.stringify(notes.filter((note) => !id || String(note.id) === id)));`),
      ...pages,
    })
  );
}

export const MAIL = { services: { mail: { builtin: 'mailbox' } }, env: { SMTP_PORT: '{services.mail.port}' } };
export const RESET = { reset: `node -e "fetch('{url}/reset')"` };
