// For each case on standard input, a line with ohbem's ranking of every triple of IVs.

const { calculateRanksCompact } = require("ohbem/pvp-core.js");

for (const { stats, cap, level_cap, iv_floor } of JSON.parse(require("fs").readFileSync(0))) {
  const { combinations, sortedRanks } = calculateRanksCompact(stats, cap, level_cap, undefined, iv_floor);
  const line = ({ index, level, cp, value, attack }) => [index, combinations[index], level, cp, value, attack];
  console.log(JSON.stringify(sortedRanks.map(line)));
}
