/** Shares the keyboard with the notebook: plain keys work the card, and shortcuts work Jupyter. */

const isShortcut = ({ key, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent) =>
  ctrlKey || metaKey || (key === "Enter" && (shiftKey || altKey));

/** Returns the function that undoes it. */
export function shareKeyboard(root: HTMLElement): () => void {
  function route(event: KeyboardEvent): void {
    const [target] = event.composedPath();
    if (!(target instanceof HTMLElement) || !root.contains(target)) return;
    // Jupyter takes every key for its shortcuts, unless the focused element has this attribute.
    target.toggleAttribute("data-lm-suppress-shortcuts", !isShortcut(event));
    if (event.key !== "Escape") return;
    const openNotes = root.querySelector<HTMLElement>(".bw-open [aria-expanded=true]");
    openNotes?.click();
    if (openNotes) return;
    target.blur();
    root.closest<HTMLElement>(".jp-Cell")?.focus({ preventScroll: true });
  }

  // Captured at the window, so that it runs before Jupyter's own listener on the document.
  window.addEventListener("keydown", route, true);
  return () => window.removeEventListener("keydown", route, true);
}
