server:
  command: npm run start

requests:
  - name: wrong-password
    method: POST
    path: /session
    form: { email: ada@example.test, password: not-the-password }
    expect: { status: 303, headers: { location: /login } }
  - {
      name: visitor-claims,
      method: POST,
      path: /api/expenses,
      json: { title: Pen, amount: 1 },
      expect: { status: 401 },
    }
  - name: claim
    as: ada
    method: POST
    path: /api/expenses
    json: { title: Books, amount: 12 }
    expect: { status: 201, json: { amount: 12, status: pending } }
    capture: { id: id }
  - name: approve
    as: grace
    method: POST
    path: /api/expenses/{id}/approve
    expect:
      status: 200
      mail: { to: ada@example.test, contains: approved }
  - { name: member-approves, as: ada, method: POST, path: '/api/expenses/{id}/approve', expect: { status: 403 } }

routes:
  - { name: detail, path: '/expenses/{id}', as: ada, assertions: { visibleText: [Books, $12.00, approved] } }
  - { name: private, path: '/expenses/{id}', as: bob, status: 404 }
  - { name: export, path: /expenses/export, as: ada, download: true, assertions: { visibleText: ['12.00,approved'] } }
  - { name: approvals, path: /approvals, as: grace, assertions: { visibleText: [Waiting for approval] } }
  - { name: refused, path: /approvals, as: ada, status: 403 }
  - { name: guarded, path: /expenses, redirectsTo: /login, assertions: { selectors: ['input[type=password]'] } }
