import type { ReactElement } from 'react';
import { History } from './History.tsx';
import { Home } from './Home.tsx';

export function App(): ReactElement {
  return (
    <>
      <nav>
        <a href="/">Accounts</a>
        <a href="/history">History</a>
      </nav>
      <main>{location.pathname === '/history' ? <History /> : <Home />}</main>
    </>
  );
}
