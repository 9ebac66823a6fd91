export function computePercentile(values: number[], fraction: number) {
  return (
    values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * fraction))] ?? NaN
  );
}

export const computeMedian = (values: number[]) => computePercentile(values, 0.5);

export const formatMs = (value: number) => `${value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0)} ms`;

export const formatRatio = (ratio: number) => `${ratio.toFixed(ratio < 2 ? 2 : 1)}x`;

export const printRow = (...cells: string[]) => console.log(`| ${cells.join(" | ")} |`);

export function printTableHeader(...headings: string[]) {
  console.log();
  printRow(...headings);
  printRow(...headings.map(() => "---"));
}

type TimingsByOperation = Record<string, number>;

/** Prints a table with one row per operation and one column per value of `serverCounts`. */
export async function printTimingsBySize(
  heading: string,
  serverCounts: number[],
  measure: (count: number) => TimingsByOperation | Promise<TimingsByOperation>,
) {
  const columns: TimingsByOperation[] = [];
  for (const count of serverCounts) columns.push(await measure(count));
  printTableHeader(heading, ...serverCounts.map((count) => `${count} servers`));
  for (const operation of Object.keys(columns[0] ?? {}))
    printRow(operation, ...columns.map((column) => formatMs(column[operation] ?? NaN)));
}
