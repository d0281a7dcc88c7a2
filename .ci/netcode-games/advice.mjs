// Follows Laglab's advice in the real games, and requires that it works and that `compare` says so.
import { join } from "node:path";
import { STANDSTILL_S, TRIES, ask, fail, longestStandstill, serverHitched, unexcused } from "./judge.mjs";
import { nameOf, playAll } from "./play.mjs";

/** A finding's delay may be this share away from `tune`'s. */
const DELAY_TOLERANCE = 0.25;
/** Rough time may miss its prediction by this many percentage points, beside the machine's own hitches. */
const ROUGH_NOISE_PCT = 0.5;
const HEALTHY_PAIRS = 20;
const LEAST_SAME = 19;

/** @typedef {import("./play.mjs").Game} Game */
/** @typedef {{ game: Game, before: string, folder: string, change: string, roughPct: number, isPlayed: boolean }} Mend */

const roughPct = (/** @type {any} */ report) => Math.max(...report.clients.map((/** @type {any} */ client) => client.rough_pct));

/**
 * The game as Laglab says to change it, and how rough it should then be.
 * @param {string} laglab
 * @param {Game} game
 * @param {string} before
 * @returns {Mend | string} Or what is wrong with the advice.
 */
function advised(laglab, game, before) {
  const findings = unexcused(ask(laglab, "import", before).findings, before);
  const finding = findings.find(({ kind }) => kind === game.kind);
  if (!finding) return `no ${game.kind} was found`;
  const mend = { before, folder: `${before}-mended`, isPlayed: false };
  if (game.mend) {
    if (!game.mend.test(finding.advice)) return `the advice is not what the game can follow: ${finding.advice}`;
    return { ...mend, game: { ...game, mended: true }, change: "mended", roughPct: 0 };
  }
  const delayMs = finding.delay_ms;
  if (delayMs === null) return `the advice names no delay: ${finding.advice}`;
  const tunedMs = ask(laglab, "tune", before).best.settings["client.interp_ms"];
  if (Math.abs(delayMs - tunedMs) > DELAY_TOLERANCE * tunedMs) return `the advice is ${delayMs} ms, and tune's is ${tunedMs}`;
  const [predicted] = ask(laglab, "sweep", before, "--vary", `client.interp_ms=${delayMs}`).rows;
  const change = `at ${delayMs} ms (tune: ${tunedMs})`;
  return { ...mend, game: { ...game, delayMs }, change, roughPct: predicted.figures.rough_pct };
}

/**
 * What was seen, and what is wrong with it, if anything.
 * @param {string} laglab
 * @param {Mend} mend
 */
function outcome(laglab, mend) {
  const [before, after] = [mend.before, mend.folder].map((folder) => ask(laglab, "import", folder));
  const { result, summary } = ask(laglab, "compare", mend.before, mend.folder);
  const left = unexcused(after.findings, mend.folder);
  const hitches = after.findings.filter((/** @type {any} */ finding) => !left.includes(finding));
  // A picture catches up after a hitch, and is rough for as long again.
  const hitchPct = (200 * hitches.reduce((/** @type {number} */ sum, /** @type {any} */ { seconds }) => sum + seconds, 0)) / after.seconds;
  const figures = [roughPct(before), mend.roughPct, roughPct(after)].map((pct) => `${pct.toFixed(2)}%`);
  const seen = `${mend.change}: rough ${figures[0]} before, ${figures[1]} predicted, ${figures[2]} after; ${result}`;
  if (left.length > 0) return { seen, wrong: `it still has ${left.map(({ kind, text }) => `\n  ${kind}: ${text}`).join("")}` };
  if (Math.abs(roughPct(after) - mend.roughPct) > ROUGH_NOISE_PCT + hitchPct) return { seen, wrong: "the prediction missed" };
  return { seen, wrong: result === "better" ? undefined : summary };
}

/**
 * @param {string} laglab
 * @param {string} logs The folder that holds a run of each of `games`.
 * @param {Game[]} games
 * @param {number} seconds
 * @param {boolean} isThorough If not, the healthy run stands in for a mended one that would be the same program.
 */
export async function followAdvice(laglab, logs, games, seconds, isThorough) {
  /** @type {Mend[]} */
  let mends = [];
  for (const game of games.filter(({ kind }) => kind !== null)) {
    const before = join(logs, nameOf(game));
    let mend = advised(laglab, game, before);
    // A finding's delay covers a hitch that falls in one of its stalls, and `tune` leaves hitches alone.
    for (let attempt = 1; typeof mend === "string" && !game.mend && serverHitched(before) && attempt < TRIES; attempt++) {
      console.log(`again: ${nameOf(game)}'s server hitched: ${mend}`);
      await playAll([{ game, folder: before }], seconds);
      mend = advised(laglab, game, before);
    }
    const healthy = games.find(({ stack, kind }) => stack === game.stack && kind === null);
    if (typeof mend === "string") fail(`${nameOf(game)}: ${mend}`);
    else if (isThorough || !healthy || game.logsPackets || game.logsTicks) mends.push(mend);
    else mends.push({ ...mend, folder: join(logs, nameOf(healthy)), isPlayed: true });
  }
  for (let attempt = 1; mends.length > 0; attempt++) {
    await playAll(mends.filter(({ isPlayed }) => !isPlayed), seconds);
    mends = mends.flatMap((mend) => {
      const { seen, wrong } = outcome(laglab, mend);
      const [name, stood] = [nameOf(mend.game), longestStandstill(mend.folder)];
      const isPlayedAgain = wrong !== undefined && stood > STANDSTILL_S && attempt < TRIES;
      if (wrong === undefined) console.log(`ok: ${name} ${seen}`);
      else if (isPlayedAgain) console.log(`again: ${name} ${seen}. It stood still for ${Math.round(stood * 1000)} ms: ${wrong}`);
      else fail(`${name} ${seen}. Its longest standstill was ${Math.round(stood * 1000)} ms: ${wrong}`);
      return isPlayedAgain ? [{ ...mend, folder: `${mend.before}-mended`, isPlayed: false }] : [];
    });
  }
}

/**
 * No run is in two pairs, none is played again, and the two of a pair are played at different times.
 * @param {string} laglab
 * @param {string} logs
 * @param {Game[]} healthy
 * @param {number} seconds
 */
export async function compareHealthyRuns(laglab, logs, healthy, seconds) {
  if (healthy.length === 0) return;
  const games = Array.from({ length: HEALTHY_PAIRS }, (_, index) => healthy[index % healthy.length]);
  const [befores, afters] = ["a", "b"].map((side) => games.map((game, index) => ({ game, folder: join(logs, `${nameOf(game)}-${index}${side}`) })));
  await playAll([...befores, ...afters], seconds);
  const results = befores.map(({ game, folder }, index) => {
    const folders = [folder, afters[index].folder];
    const { result, summary } = ask(laglab, "compare", ...folders);
    const stood = folders.map((it) => Math.round(1000 * longestStandstill(it))).join(" and ");
    if (result !== "same") console.log(`${nameOf(game)}'s pair ${index}, with standstills of ${stood} ms, is ${result}: ${summary}`);
    return result;
  });
  const same = results.filter((result) => result === "same").length;
  const words = `${same} of ${HEALTHY_PAIRS} pairs of healthy runs are the same`;
  if (same >= LEAST_SAME) console.log(`ok: ${words}`);
  else fail(words);
}
