// The leagues, as the service lists them, and the switch between them.

import { listLeagues } from "./api.js";
import { button, el, withAttributes } from "./dom.js";
import { capitalized } from "./words.js";

const MOST_PLAYED = "great";

/** `{key, name, cap}` for each league, the lowest cap first. Empty until `loadLeagues` is done. */
export let leagues = [];

export async function loadLeagues(signal) {
  if (leagues.length) return;
  const listed = await listLeagues(signal);
  leagues = listed.map(({ name, cap }) => ({ key: name, name: capitalized(name), cap }));
}

export const usualLeague = () => leagues.find(({ key }) => key === MOST_PLAYED) ?? leagues[0];

export function leagueSwitch(chosen, onChoose) {
  const tab = (league) => {
    const choose = () => {
      press(league);
      onChoose(league);
    };
    return button("button", choose, el("b", league.name), " ", el("small", league.cap));
  };
  const tabs = leagues.map(tab);
  function press({ key }) {
    tabs.forEach((one, at) => one.setAttribute("aria-pressed", leagues[at].key === key));
  }
  press(chosen);
  return withAttributes(el("div.switch.leagues", tabs), { role: "group", "aria-label": "League" });
}
