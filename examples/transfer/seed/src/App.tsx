import type { ReactElement } from 'react';

export function App(): ReactElement {
  return <main>Not built yet</main>;
}
