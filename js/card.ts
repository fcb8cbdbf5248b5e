/** The entry point for anywidget. */

import { html } from "./dom";
import type { Frame, Model, Traits } from "./frame";
import { render } from "./view";

/** As Python has it: the frame is JSON text, and the styles come too. */
interface WidgetModel extends Omit<Model, "get"> {
  get(name: "_frame" | "_style"): string;
  get(name: string): unknown;
}

/** Once for all cards. anywidget would set it anew for each, which restyles every earlier one. */
function addStyle(el: HTMLElement, text: string): void {
  const root = el.getRootNode();
  const holder = root instanceof ShadowRoot ? root : document.head;
  const present = [...holder.querySelectorAll("style.bootwidget-style")];
  if (!present.some((style) => style.textContent === text))
    holder.append(html("style", { class: "bootwidget-style" }, text));
}

function withParsedFrames(model: WidgetModel): Model {
  let text: string | undefined;
  let frame: Frame | null = null;

  function latest(): Frame | null {
    if (text !== model.get("_frame")) {
      text = model.get("_frame");
      frame = JSON.parse(text);
    }
    return frame;
  }

  return {
    get: (name) => (name === "_frame" ? latest() : model.get(name)) as Traits[typeof name],
    set: model.set.bind(model),
    save_changes: model.save_changes.bind(model),
    send: model.send.bind(model),
    on: model.on.bind(model),
    off: model.off.bind(model),
    widget_manager: model.widget_manager,
  };
}

export default {
  render({ model, el }: { model: WidgetModel; el: HTMLElement }) {
    const style = () => addStyle(el, model.get("_style"));
    style();
    // A host may put the element into its shadow root only after this.
    requestAnimationFrame(style);
    return render({ model: withParsedFrames(model), el });
  },
};
