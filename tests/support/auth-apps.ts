import { REPO } from './project.js';

const PRELUDE = `
  const load = require('node:module').createRequire(${JSON.stringify(`${REPO}/package.json`)});
  const express = load('express');
  const app = express().use(express.json(), express.urlencoded());
  const FIELDS = '<label>Name <input name="username"></label><label>Password <input name="password" type="password"></label><button>Log in</button>';
  const notes = [];`;
const LISTEN = "app.listen(process.env.PORT, '127.0.0.1');";

/** Passport, sessions on the server, and csrf-sync's token in a hidden field. /purge lacks its role check. */
export const CSRF_APP = `${PRELUDE}
  const passport = load('passport');
  const { generateToken, csrfSynchronisedProtection } = load('csrf-sync').csrfSync({
    getTokenFromRequest: (request) => request.body?._csrf ?? request.headers['x-csrf-token'],
  });
  passport.use(new (load('passport-local'))((name, password, done) => done(null, password === 'right' && name)));
  passport.serializeUser((name, done) => done(null, name));
  passport.deserializeUser((name, done) => done(null, name));
  app.use(load('express-session')({ secret: 'test', resave: false, saveUninitialized: false }), passport.session(), csrfSynchronisedProtection);

  const form = (request, action, inner) =>
    '<form method="post" action="' + action + '"><input type="hidden" name="_csrf" value="' + generateToken(request) + '">' + inner + '</form>';
  app.get('/favicon.ico', (_, response) => response.end());
  app.get('/login', (request, response) => response.send('<h1>Log in to the notes</h1>' + form(request, '/login', FIELDS)));
  app.post('/login', passport.authenticate('local', { successRedirect: '/', failureRedirect: '/login' }));
  app.use((request, response, next) => (request.user ? next() : response.redirect('/login')));
  app.get('/', (request, response) =>
    response.send('<h1>The notes that ' + request.user + ' has made</h1><p>' + notes + '</p>' + form(request, '/logout', '<button>Log out</button>')));
  app.post('/logout', (request, response) => request.logout(() => response.redirect('/login')));
  app.post('/notes', (request, response) => response.status(201).json({ count: notes.push(request.body.text) }));
  app.post('/purge', (_, response) => response.json({}));
  app.post('/admin', (_request, _response, next) => next(Object.assign(new Error('Managers only'), { status: 403 })));
  ${LISTEN}`;

/** An OAuth 2 server whose refresh token is good for one use. The page keeps it in sessionStorage, and sends a bearer token. */
export const ROTATING_APP = `${PRELUDE}
  const OAuth = load('@node-oauth/oauth2-server');
  let tokens = [];
  const oauth = new OAuth({
    requireClientAuthentication: { password: false, refresh_token: false },
    model: {
      getClient: (id) => ({ id, grants: ['password', 'refresh_token'] }),
      getUser: (name, password) => password === 'right' && { name },
      saveToken: (token, client, user) => tokens[tokens.push({ ...token, client, user }) - 1],
      getAccessToken: (value) => tokens.find((token) => token.accessToken === value),
      getRefreshToken: (value) => tokens.find((token) => token.refreshToken === value),
      revokeToken: (old) => (tokens = tokens.filter((token) => token !== old)),
    },
  });
  const ask = (method, request) => oauth[method](new OAuth.Request(request), new OAuth.Response());
  const CLIENT = \`const grant = async (fields) => {
    const reply = await fetch('/token', { method: 'POST', body: new URLSearchParams({ client_id: 'page', ...fields }) });
    if (!reply.ok) return void location.replace('/login');
    const { accessToken, refreshToken } = await reply.json();
    sessionStorage.refreshToken = refreshToken;
    return { authorization: 'Bearer ' + accessToken };
  };\`;

  app.get('/favicon.ico', (_, response) => response.end());
  app.get('/login', (_, response) => response.send('<h1>Log in to the notes</h1><form>' + FIELDS + '</form><script>' + CLIENT + \`
    document.forms[0].onsubmit = (event) => {
      event.preventDefault();
      grant({ grant_type: 'password', ...Object.fromEntries(new FormData(event.target)) }).then((ok) => ok && location.assign('/'));
    }</script>\`));
  app.get('/', (_, response) => response.send('<body><script>' + CLIENT + \`
    grant({ grant_type: 'refresh_token', refresh_token: sessionStorage.refreshToken }).then(async (headers) => {
      if (!headers) return;
      const { name, notes } = await (await fetch('/notes', { headers })).json();
      document.body.innerHTML = '<h1>The notes that ' + name + ' has made</h1><p>' + notes + '</p><button>Log out</button>';
      document.querySelector('button').onclick = () => fetch('/logout', { method: 'POST', headers }).then(() => location.assign('/login'));
    })</script>\`));
  app.post('/token', (request, response) => ask('token', request).then((token) => {
    console.log('granted by', request.body.grant_type);
    response.json(token);
  }, () => response.sendStatus(401)));
  app.use((request, response, next) => ask('authenticate', request).then(({ user }) => {
    request.user = user.name;
    next();
  }, () => response.sendStatus(401)));
  app.get('/notes', ({ user }, response) => response.json({ name: user, notes }));
  app.post('/logout', (_, response) => response.json((tokens = [])));
  app.post('/notes', (request, response) => response.status(201).json({ count: notes.push(request.body.text) }));
  app.post('/purge', ({ headers }, response) => response.json({ echo: headers.authorization }));
  app.post('/admin', (_, response) => response.sendStatus(403));
  ${LISTEN}`;
