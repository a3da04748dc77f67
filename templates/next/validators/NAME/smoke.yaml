# yaml-language-server: $schema={{schemas}}/smoke.json
server:
  command: {{manager}} run start # it gets a free port in PORT

defaults:
  timeoutMs: 15000
  hydrationTimeoutMs: 10000

requests: # in order, before the routes
  - name: create
    as: ada
    method: POST
    path: /api/notes
    json: { text: Buy oat milk }
    expect:
      status: 201
      json: { text: Buy oat milk }
      mail: { to: ada@example.test, contains: [Note saved, Buy oat milk] }
    capture: { id: id }
  - { name: visitor, method: POST, path: /api/notes, json: { text: Hello }, expect: { status: 401 } }

routes:
  - { name: home, path: /, as: ada, assertions: { visibleText: [Your notes, Buy oat milk] } }
  - { name: note, path: '/notes/{id}', as: ada, assertions: { visibleText: [Buy oat milk] } }
  - { name: private, path: '/notes/{id}', as: bob, status: 404 }
  - { name: guarded, path: '/notes/{id}', redirectsTo: /login, assertions: { selectors: ['input[type=password]'] } }
  - { name: export, path: /export, as: ada, download: true, assertions: { visibleText: [Buy oat milk] } }
  - { name: team, path: /team, as: grace, assertions: { visibleText: [The team, bob@example.test] } }
  - { name: refused, path: /team, as: ada, status: 403 }

# Patterns for errors in the browser that are not the app's:
ignoreErrors: [analytics\.example\.test]
