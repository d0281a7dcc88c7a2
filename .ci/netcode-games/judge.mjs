// What the checks share: asking Laglab, and measuring the logs apart from it.
//
// A busy machine adds hitches of its own, which Laglab is right to report. A hitch is excused only if
// the logs have a gap to match. A game that is judged wrongly is played again only if a process stood
// still for long enough to break a healthy game.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const STANDSTILL_S = 0.04;
export const TRIES = 3;
const HITCH_S = 0.008;

/** @typedef {{ kind: string, client: unknown, bodies: string[], text: string, advice: string, delay_ms: number | null }} Finding */

/**
 * The JSON of a command.
 * @param {string} laglab
 * @param {string[]} args
 */
export function ask(laglab, ...args) {
  return JSON.parse(execFileSync(laglab, [...args, "--json"], { encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 26 }));
}

/**
 * How much longer than usual the longest wait between two of these lines was, in any one log.
 * @param {string} folder
 * @param {"frame" | "state"} ev
 */
function longestGap(folder, ev) {
  const gaps = readdirSync(folder).map((file) => {
    const lines = readFileSync(join(folder, file), "utf8").split("\n").slice(1, -1);
    const times = [...new Set(lines.map((line) => JSON.parse(line)).flatMap((line) => (line.ev === ev ? [line.t] : [])))];
    const waits = times.slice(1).map((t, index) => t - times[index]).sort((a, b) => a - b);
    return waits.length ? waits[waits.length - 1] - waits[waits.length >> 1] : 0;
  });
  return Math.max(...gaps);
}

export const longestStandstill = (/** @type {string} */ folder) => Math.max(longestGap(folder, "frame"), longestGap(folder, "state"));

export const serverHitched = (/** @type {string} */ folder) => longestGap(folder, "state") > HITCH_S;

/**
 * The findings that are not the machine's own hitches.
 * @param {Finding[]} findings
 * @param {string} folder
 */
export function unexcused(findings, folder) {
  /** @type {Record<string, number>} */
  const gaps = { client_hitch: longestGap(folder, "frame"), server_hitch: longestGap(folder, "state") };
  return findings.filter(({ kind }) => !(gaps[kind] > HITCH_S));
}

/** @param {string} words */
export function fail(words) {
  console.log(`FAILED: ${words}`);
  process.exitCode = 1;
}
