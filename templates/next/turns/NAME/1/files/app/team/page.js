import { forbidden } from 'next/navigation';
import { database } from '../../lib/database.js';
import { requireUser } from '../../lib/sessions.js';

export default async function Team() {
  if ((await requireUser()).role !== 'manager') forbidden();
  const people = database().all('SELECT email FROM users ORDER BY email');
  return (
    <>
      <h1>The team</h1>
      <ul>
        {people.map(({ email }) => (
          <li key={email}>{email}</li>
        ))}
      </ul>
    </>
  );
}
