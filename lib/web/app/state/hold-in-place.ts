/**
 * Keeps an element where it is in the window while the content above it grows or shrinks, by scrolling as far. The
 * browser's own scroll anchoring does nothing at the top of a page. Returns the function that lets go.
 */
export function holdInPlace(element: HTMLElement): () => void {
  const page = document.documentElement;
  const main = element.closest('main') ?? document.body;
  const topOnPage = (): number => element.getBoundingClientRect().top + scrollY;
  let top = topOnPage();
  let gap = 0;
  const observer = new MutationObserver(() => {
    const drift = topOnPage() - top;
    if (Math.abs(drift) < 1) return;
    // Where the page cannot scroll that far, it is given room above or below.
    const wanted = scrollY + drift;
    gap += Math.max(0, -wanted);
    main.style.marginTop = `${gap}px`;
    page.style.minHeight = `${Math.max(page.scrollHeight, wanted + innerHeight)}px`;
    scrollTo(scrollX, wanted);
    top = topOnPage();
  });
  page.style.overflowAnchor = 'none';
  page.style.minHeight = `${page.scrollHeight}px`;
  observer.observe(main, { childList: true, characterData: true, subtree: true });
  return () => {
    observer.disconnect();
    main.style.marginTop = '';
    page.style.minHeight = '';
    page.style.overflowAnchor = '';
  };
}
