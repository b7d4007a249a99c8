// Starting the page, and joining its parts.

import { currentLink, openView, remember, startAddress } from "./address.js";
import { openBox, refreshBox, startBox } from "./box/box.js";
import { startFileChoice } from "./box/file.js";
import { calculate, startCalculator } from "./calculator/calculator.js";
import { copyAndConfirm } from "./copy.js";
import { byId } from "./dom.js";
import { loadModels } from "./models.js";

const query = new URLSearchParams(location.search);
byId("welcome").hidden = query.has("species"); // A shared result should not open on the examples.

function refresh() {
  calculate();
  refreshBox();
}

startAddress(refresh);
startCalculator(() => {
  remember();
  loadModels(calculate);
});
startBox();
startFileChoice((file) => {
  openView("box");
  openBox(file);
});

const share = byId("share");
const shareLabel = share.textContent;
share.addEventListener("click", () => copyAndConfirm(currentLink(), share, shareLabel));
byId("toolbar").addEventListener("change", refresh);
calculate();
