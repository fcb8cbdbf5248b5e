/** The entry point for anywidget. */

import { render } from "./view";

export default { render };
