// Taking a box file: chosen, dropped anywhere on the page, or the sample.

import { byId } from "../dom.js";

const SAMPLE = `species,cp,hp,attack_iv,defense_iv,stamina_iv
Mudkip,427,77,0,14,13
Mudkip,541,,,,
Machop,600,103,,,
Shadow Zubat,131,,5,12,13
Eevee,520,,,,
Swablu,604,,,,
Pidgey,352,77,10,10,10
Lapras,1480,,,,
Pidgy,210,,,,
`;

export function startFileChoice(onFile) {
  const input = byId("file");
  const highlight = (isOn) => document.body.classList.toggle("dragging", isOn);
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");

  function takeChosen() {
    if (input.files.length) onFile(input.files[0]);
    input.value = ""; // So that the same file can be chosen again once it is corrected.
  }

  takeChosen(); // One may have been chosen while the page loaded.
  input.addEventListener("change", takeChosen);
  byId("sample").addEventListener("click", () => onFile(new File([SAMPLE], "sample.csv")));
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    highlight(true);
  });
  addEventListener("dragleave", (event) => event.relatedTarget || highlight(false));
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    highlight(false);
    if (event.dataTransfer.files.length) onFile(event.dataTransfer.files[0]);
  });
}
