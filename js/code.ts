/** The line of code that reproduces the card, and the button that copies it. */

import { assign, button, div, html, write } from "./dom";

/** `reveal` brings the line into view, for pages that may not use the clipboard. */
export function codeLine(reveal: () => void) {
  const code = html("code");
  const element = div("code", code);
  const copyButton = button("Copy code", async () => {
    try {
      await navigator.clipboard.writeText(code.textContent ?? "");
      write(copyButton, "Copied");
    } catch {
      reveal();
      getSelection()?.selectAllChildren(code);
    }
  });
  copyButton.className = "bw-copy";

  function draw(text = ""): void {
    element.hidden = !text;
    assign(copyButton, { hidden: !text, title: text });
    if (text !== code.textContent) write(copyButton, "Copy code");
    write(code, text);
  }

  return { element, copyButton, draw };
}
