// Reading the CSV that the service writes.

/** Each record of `text`, as an array of cells. */
export function* records(text) {
  let cells = [];
  for (let at = 0; at < text.length; ) {
    let end = at;
    if (text[at] === '"') {
      do end = text.indexOf('"', end + 1) + 1 || text.length;
      while (text[end] === '"');
      cells.push(text.slice(at + 1, end - 1).replaceAll('""', '"'));
    } else {
      while (end < text.length && !",\r\n".includes(text[end])) end++;
      cells.push(text.slice(at, end));
    }
    if (text[end] !== ",") {
      yield cells;
      cells = [];
    }
    at = end + (text.startsWith("\r\n", end) ? 2 : 1);
  }
}
