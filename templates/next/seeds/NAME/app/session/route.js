import { logIn } from '../../lib/sessions.js';

export async function POST(request) {
  const form = await request.formData();
  const isIn = await logIn(String(form.get('email')), String(form.get('password')));
  return new Response(null, { status: 303, headers: { location: isIn ? '/' : '/login?failed=1' } });
}
