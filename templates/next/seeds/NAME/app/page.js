import { requireUser } from '../lib/sessions.js';

export default async function Home() {
  const user = await requireUser();
  return <h1>Welcome, {user.name}</h1>;
}
