/** What a widget's host knows and its model does not: the kernel, and the notebook's outputs. */

import type { Bundle, Model } from "./frame";

interface Outputs {
  length: number;
  get(index: number): { data: Partial<Bundle> };
  set(index: number, output: object): void;
}

/** ipywidgets' manager. Only those of JupyterLab and its relatives have `kernel` and `context`. */
export interface Manager {
  get_model?(id: string): Promise<{ comm_live?: boolean } | undefined>;
  kernel?: { connectionStatus?: string; hasComm?(id: string): boolean } | null;
  context?: { model?: { cells?: Iterable<{ outputs?: Outputs }> } };
}

/** Returns a test of whether the kernel has gone. No host has an event for every way it can. */
export function kernelProbe(model: Model): () => boolean {
  const [manager, id] = [model.widget_manager, model.get("_controls").model];
  if (!manager || !id) return () => false;
  let widget: { comm_live?: boolean } | undefined;
  manager.get_model?.(id).then(
    (found) => {
      widget = found;
    },
    () => {},
  );
  return () => {
    const { kernel } = manager;
    const unreachable = (kernel?.connectionStatus ?? "connected") !== "connected";
    const forgotten = kernel === null || kernel?.hasComm?.(id) === false;
    return unreachable || forgotten || widget?.comm_live === false;
  };
}

/** Python updates the still by its display id, which JupyterLab forgets when the page reloads. */
export function refreshStill(model: Model, data: Bundle): void {
  const name = model.get("_controls").still;
  if (!name) return;
  for (const { outputs } of model.widget_manager?.context?.model?.cells ?? []) {
    for (let index = 0; outputs && index < outputs.length; index++) {
      const html = outputs.get(index).data["text/html"];
      if (html?.includes(name) && html !== data["text/html"])
        outputs.set(index, { output_type: "display_data", data, metadata: {} });
    }
  }
}
