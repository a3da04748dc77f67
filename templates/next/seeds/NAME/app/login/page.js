export default async function Login({ searchParams }) {
  const { failed } = await searchParams;
  return (
    <form method="post" action="/session">
      <h1>Log in to your account</h1>
      {failed && <p role="alert">The email or the password is wrong.</p>}
      <label>
        Email <input name="email" type="email" autoComplete="username" required />
      </label>
      <label>
        Password <input name="password" type="password" autoComplete="current-password" required />
      </label>
      <button>Log in</button>
    </form>
  );
}
