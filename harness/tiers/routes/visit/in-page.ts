// These functions are sent to the browser as text, so each must stand alone.

/** Has Chromium lay out what it skips while it is off screen, so that its text can be read. */
export function layOutSkipped(): void {
  for (const element of document.querySelectorAll('*'))
    if (!element.checkVisibility({ contentVisibilityAuto: true })) element.getBoundingClientRect();
}

/** How many of these elements are not transparent within the first screen. Styled inputs are, and still take clicks. */
export function countOpaque(elements: Element[]): number {
  const isOpaque = (element: Element | null): boolean => element?.checkVisibility({ opacityProperty: true }) ?? true;
  return elements.filter(
    (element) =>
      element.getBoundingClientRect().top >= innerHeight ||
      isOpaque(element.matches('input') ? element.parentElement : element),
  ).length;
}

/** The page's width, and the outermost elements that stick out of the screen with no box of their own to scroll in. */
export function measureWidth(): { width: number; overflowing: string[]; hasViewport: boolean } {
  const { body, documentElement: root } = document;
  const overflowingIn = (parent: Element): string[] =>
    [...parent.children].flatMap((element) => {
      const { right } = element.getBoundingClientRect();
      const { overflowX, position } = getComputedStyle(element);
      const id = element.id && `#${element.id}`;
      const name = [element.localName + id, ...[...element.classList].slice(0, 3)].join('.');
      if (position === 'fixed') return [];
      if (right > root.clientWidth + 1) return [`${name} ends at ${Math.round(right)} px`];
      const within = overflowX === 'visible' ? overflowingIn(element) : [];
      const spills = overflowX === 'visible' && element.scrollWidth > root.clientWidth + 1;
      return within.length === 0 && spills ? [`the text of ${name}`] : within;
    });
  const viewport = document.querySelector<HTMLMetaElement>('meta[name="viewport" i]')?.content ?? '';
  return {
    width: Math.max(root.scrollWidth, getComputedStyle(body).overflowX === 'visible' ? 0 : body.scrollWidth),
    overflowing: overflowingIn(body),
    hasViewport: /width\s*=\s*device-width|initial-scale\s*=\s*1/i.test(viewport),
  };
}
