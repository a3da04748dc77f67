// An app with one page for each way of logging in. Each ends on "/", with a session in the cookie "sid".
const { randomUUID } = require('node:crypto');
const express = require('express');
const { TOTP } = require('otpauth');

const mailer = require('nodemailer').createTransport({ host: '127.0.0.1', port: process.env.SMTP_PORT });
const app = express().use(express.urlencoded());
const sessions = new Set();
const field = (label, more = '') => `<label>${label} <input name="${label}" ${more}></label>`;
const form = (fields, button = 'Log in') => `<form method="post">${fields}<button>${button}</button></form>`;
const PASSWORD = field('Password', 'type="password"');
const FORM = form(field('Name') + PASSWORD);
const COVER = 'style="position: fixed; inset: 0; background: white"';
const sessionOf = (request) => /sid=([\w-]+)/.exec(request.headers.cookie)?.[1];
const sendsTo = (url) => `document.forms[0].onsubmit = (event) => {
  event.preventDefault();
  fetch('${url}', { method: 'POST', mode: 'no-cors', credentials: 'include' }).then(() => location.assign('/'), () => {});
}`;

function issue(response) {
  const id = randomUUID();
  sessions.add(id);
  return response.cookie('sid', id);
}
const admit = (response) => issue(response).redirect(303, '/');

function page(path, html, onPost = (_, response) => admit(response)) {
  app.get(path, (_, response) => response.send(html)).post(path, (request, response) => onPost(request.body, response));
}

page('/login', FORM);
page('/two-steps', form(field('Name'), 'Next'), ({ Password }, response) =>
  Password ? admit(response) : response.send(form(PASSWORD)),
);
page('/hydrates', `${FORM}<script>setTimeout(() => { ${sendsTo('/login')} }, 3000)</script>`, (_, response) =>
  response.sendStatus(405),
);
page(
  '/consent',
  `${FORM}<div role="dialog" ${COVER}>New terms <button onclick="this.parentNode.remove()">I agree</button></div>
  <div ${COVER}>We use cookies <button>Accept</button> <a href="#" onclick="this.parentNode.remove()">Reject</a></div>`,
);
page('/covered', `${FORM}<div id="offer" ${COVER}>Half price today</div>`);
page('/locked', FORM, (_, response) => response.set('retry-after', '900').sendStatus(429));

let opensAt;
page('/busy', FORM, (_, response) =>
  Date.now() < (opensAt ??= Date.now() + 1000) ? response.set('retry-after', '1').sendStatus(429) : admit(response),
);

let api;
page('/late-api', `${FORM}<script>${sendsTo(`http://localhost:${process.env.API_PORT}/api`)}</script>`);
app.get('/starts-api', (_, response) => {
  api ??= setTimeout(() => app.listen(process.env.API_PORT, '127.0.0.1'), 3000);
  response.redirect('/late-api');
});
app.post('/api', (_, response) => issue(response).end());

const asksForCode = (send, isRight) => async (body, response) => {
  if (body.Code) return isRight(body.Code) ? admit(response) : response.sendStatus(401);
  await send();
  response.cookie('half', '1').send(form(field('Code', 'autocomplete="one-time-code"'), 'Verify'));
};
const mail = (html) => mailer.sendMail({ from: 'app@example.test', to: 'ada@example.test', subject: 'Hello', html });
const totp = new TOTP({ secret: process.env.SEED });
page(
  '/totp',
  FORM,
  asksForCode(
    () => {},
    (token) => totp.validate({ token }) !== null,
  ),
);
page(
  '/code',
  FORM,
  asksForCode(
    () => mail('Since 2001. Your code is <b>481516</b>'),
    (code) => code === '481516',
  ),
);
page('/notifies', FORM, (_, response) => {
  setTimeout(mail, 3000, 'Somebody has logged in');
  admit(response);
});
page('/link', FORM, async (_, response) => {
  await mail(`<a href="${process.env.SITE}/">Home</a> <a href="${process.env.SITE}/enter?t&#x3D;abc">Enter</a>`);
  response.send('Look in your mail');
});
app.get('/enter', ({ query }, response) => (query.t === 'abc' ? admit(response) : response.sendStatus(401)));

// The provider of single sign-on is this server under another name. A "person" logs in there by opening /provider?person.
app.get('/sso', (_, response) =>
  response.redirect(`http://127.0.0.1:${process.env.PORT}/provider?${process.env.PERSON ?? ''}`),
);
app.get('/provider', ({ query, headers }, response) =>
  'person' in query || headers.cookie?.includes('provider=')
    ? response.cookie('provider', 'lasting-4815162342').redirect(`${process.env.SITE}/enter?t=abc`)
    : response.send(FORM),
);

app.get('/sign-in', (_, response) => response.send('<a href="/sso">Sign in with the provider</a>'));

app.get('/favicon.ico', (_, response) => response.end());
// It checks no role.
app.get('/admin', (request, response) =>
  response.status(sessions.has(sessionOf(request)) ? 200 : 403).send('<h1>Only for those who run the shelf</h1>'),
);
app.get('/api/once', (request, response) => response.sendStatus(sessions.delete(sessionOf(request)) ? 200 : 401));
app.get('/asks-once', (_, response) =>
  response.send(`<h1>The shelf of all of your books</h1><script>fetch('/api/once')</script>`),
);
app.post('/approves', (_, response) => response.end());
app.use((request, response, next) => (sessions.has(sessionOf(request)) ? next() : response.redirect('/login')));
app.get('/logout', (request, response) => {
  sessions.delete(sessionOf(request));
  response.send('<h1>You are logged out, so goodbye</h1>');
});
app.get('/nothing', (_, response) => response.sendStatus(404));
app.get('/flash', ({ query }, response) => response.cookie('flash', query.text).end());
app.get('/drops/:cookie', ({ params }, response) => response.clearCookie(params.cookie).end());
app.get('/forgets', (request, response, next) => {
  sessions.delete(sessionOf(request));
  next();
});
app.get('/rotates', (request, response, next) => {
  sessions.delete(sessionOf(request));
  issue(response);
  next();
});
app.use((_, response) => {
  if (process.env.ON_HOME) require('node:fs').writeFileSync(process.env.ON_HOME, '');
  response.send('<h1>The shelf of all of your books</h1>');
});
app.listen(process.env.PORT, '127.0.0.1');
