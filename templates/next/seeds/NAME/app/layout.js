import { currentUser } from '../lib/sessions.js';
import './style.css';

export const metadata = { title: 'Team app' };

export default async function Layout({ children }) {
  const user = await currentUser();
  return (
    <html lang="en">
      <body>
        {user && (
          <header>
            <a href="/">Home</a>
            <span>Logged in as {user.name}</span>
            <form method="post" action="/logout">
              <button>Log out</button>
            </form>
          </header>
        )}
        <main>{children}</main>
      </body>
    </html>
  );
}
