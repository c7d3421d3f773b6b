/**
 * Places the boxes of a graph without cycles in rows, from top to bottom.
 *
 * Every other row holds the links' labels, and a link keeps a gap open in each row that it crosses. So no
 * link runs under a box, and no two labels overlap.
 *
 * @typedef {{id: string, width: number, height: number}} Box
 * @typedef {{from: string, to: string, width: number}} Link `width` is that of its label, or 0.
 * @typedef {{x: number, y: number, row: number, width: number, height: number, above: Spot[], below: Spot[]}} Spot `x` and `y` are its centre.
 */

const GAP = 18, MARGIN = 16, LABEL = 20, BEND = 20;

/** @param {Box[]} boxes In an order in which every link leads forward. @param {Link[]} links */
export function arrange(boxes, links) {
  /** @type {Spot[][]} */
  const rows = [];
  /** @param {number} row @param {number} width @param {number} height */
  function add(row, width, height) {
    /** @type {Spot} */
    const spot = { x: 0, y: 0, row, width, height, above: [], below: [] };
    (rows[row] ??= []).push(spot);
    return spot;
  }

  /** @type {Map<string, Spot>} */
  const spots = new Map();
  const at = (/** @type {string} */ id) => /** @type {Spot} */ (spots.get(id));
  for (const { id, width, height } of boxes) {
    spots.set(id, add(Math.max(0, ...links.filter(({ to }) => to === id).map(({ from }) => at(from).row + 2)), width, height));
  }
  const routes = links.map(({ from, to, width }) => {
    const route = [at(from), add(at(from).row + 1, width, width && LABEL)];
    for (let row = at(from).row + 2; row < at(to).row; row++) route.push(add(row, 0, 0));
    route.push(at(to));
    route.slice(1).forEach((spot, step) => (spot.above.push(route[step]), route[step].below.push(spot)));
    return route;
  });

  for (let sweep = 0; sweep < 9; sweep++) {
    const down = sweep % 2 === 0;
    for (const row of down ? rows : rows.toReversed()) settle(row, down ? "above" : "below");
  }
  const heights = rows.map((row) => Math.max(...row.map((spot) => spot.height)));
  let left = Infinity, right = -Infinity, top = MARGIN;
  rows.forEach((row, number) => {
    for (const spot of row) {
      spot.y = top + spot.height / 2;
      left = Math.min(left, spot.x - spot.width / 2);
      right = Math.max(right, spot.x + spot.width / 2);
    }
    top += heights[number] + BEND;
  });
  for (const spot of rows.flat()) spot.x += MARGIN - left;

  const paths = routes.map((route) => route.map((spot, step) => {
    const y = spot.y - spot.height / 2, last = route[step - 1];
    const x = step === route.length - 1 ? entry(spot, last) : spot.x;
    const through = step === route.length - 1 ? "" : `V${y + heights[spot.row]}`;
    return last ? `C${last.x},${y - BEND * 0.3} ${x},${y - BEND} ${x},${y - (through ? 0 : 5)}${through || `V${y}`}` : `M${x},${y + spot.height}${through}`;
  }).join(""));
  return { at, paths, labels: routes.map((route) => route[1]), width: right - left + 2 * MARGIN, height: top - BEND + MARGIN };
}

/** A link enters a box straight down, where it can. @param {Spot} box @param {Spot} from */
function entry(box, from) {
  const reach = Math.max(0, box.width / 2 - 24);
  return Math.min(box.x + reach, Math.max(box.x - reach, from.x));
}

/** Moves each spot as near to its neighbours as the others allow: those that collide move as one block. @param {Spot[]} row @param {"above" | "below"} side */
function settle(row, side) {
  for (const spot of row) if (spot[side].length) spot.x = spot[side].reduce((sum, each) => sum + each.x, 0) / spot[side].length;
  row.sort((one, other) => one.x - other.x);
  let edge = 0;
  /** @type {{sum: number, members: [Spot, number][]}[]} */
  const blocks = [];
  for (const spot of row) {
    const offset = edge + spot.width / 2;
    edge += spot.width + GAP;
    let block = { sum: spot.x - offset, members: /** @type {[Spot, number][]} */ ([[spot, offset]]) };
    for (let last; (last = blocks.at(-1)) && last.sum / last.members.length > block.sum / block.members.length; blocks.pop()) {
      block = { sum: last.sum + block.sum, members: [...last.members, ...block.members] };
    }
    blocks.push(block);
  }
  for (const { sum, members } of blocks) for (const [spot, offset] of members) spot.x = sum / members.length + offset;
}
