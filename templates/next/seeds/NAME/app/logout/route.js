import { logOut } from '../../lib/sessions.js';

export async function POST() {
  await logOut();
  return new Response(null, { status: 303, headers: { location: '/login' } });
}
