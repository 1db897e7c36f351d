import { figure, type Row } from "./compare.ts";

const [left, decade, line] = [290, 100, 22];
const x = (ratio: number) => (left + decade * Math.log10(ratio)).toFixed(1);

/** The ratios as bars on a logarithmic scale, each with a tick at its target. */
export function chart(results: readonly Row[]): string {
  const bottom = line * results.length + 8;
  const grid = [1, 10, 100, 1000, 10_000].map(
    (ratio) =>
      `<path d="M${x(ratio)} 4V${bottom}" stroke="#ddd"/><text x="${x(ratio)}" y="${bottom + 16}" text-anchor="middle">${figure(ratio)}×</text>`,
  );
  const bars = results.map(({ id, peer, theirs, ours, target }, i) => {
    const [ratio, y] = [theirs / ours, line * i + 18];
    return (
      `<text x="8" y="${y + 4}">${id}</text><text x="145" y="${y + 4}" fill="#666">${peer}</text>` +
      `<path d="M${left} ${y}H${x(ratio)}" stroke="${ratio >= target ? "#3572b0" : "#d9822b"}" stroke-width="14"/>` +
      `<path d="M${x(target)} ${y - 9}v18" stroke="#000" stroke-width="2"/>` +
      `<text x="${x(Math.max(ratio, target))}" dx="6" y="${y + 4}">${figure(ratio)}×</text>`
    );
  });
  const size = `width="800" height="${bottom + 28}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="12">`,
    `<rect ${size} fill="#fff"/>`,
    ...grid,
    ...bars,
    "</svg>\n",
  ].join("\n");
}
