// A client of geckos' snapshot-interpolation, on a 144 Hz screen. Its bugs:
//   clock-steps        leaves autoCorrectTimeOffset on, as it is by default
//   fixed-step         moves the sprites in a 50 Hz timer
//   double-smoothing   eases towards the pose that is already interpolated
//   short-buffer       has a buffer that is shorter than the gap between snapshots
//   loss               is the server's: it drops six snapshots running, every 1.5 s
import { createSocket } from "node:dgram";
import { SnapshotInterpolation } from "@geckos.io/snapshot-interpolation";
import { bug, delayMs, ease, everyFrame, logsTicks, port } from "../common.mjs";
import { lag } from "../laglab.mjs"; // for Laglab

/** @type {number | undefined} */
let frameAt;
// Left to read the clock again, the library puts a pose ahead of its frame after a pause to collect garbage.
SnapshotInterpolation.Now = () => Math.floor(performance.timeOrigin + (frameAt ?? performance.now()));

const SI = new SnapshotInterpolation(20, { autoCorrectTimeOffset: bug === "clock-steps" });
SI.interpolationBuffer.set(delayMs);
const socket = createSocket("udp4");
socket.on("message", (packet) => {
  const snapshot = JSON.parse(String(packet));
  // The library sets its clock by its first snapshot, and a process that has just started is slow.
  if (snapshot.tick > 1) SI.snapshot.add(snapshot);
  if (process.env.LOG_PACKETS) lag.event("recv", { key: snapshot.id }); // for finer causes
});
socket.bind(0, "127.0.0.1", () => socket.send("hello", port, "127.0.0.1"));

const sprites = new Map();
/** @type {number | undefined} */
let renderTick;

function update() {
  const snapshot = SI.calcInterpolation("x y");
  if (!snapshot) return;
  for (const { id, x, y } of /** @type {any[]} */ (snapshot.state)) {
    if (!sprites.has(id)) sprites.set(id, { x, y });
    ease(sprites.get(id), { x, y }, bug === "double-smoothing" ? 0.045 : 1);
  }
  if (logsTicks) {
    const [older, newer] = [snapshot.older, snapshot.newer].map((id) => /** @type {any} */ (SI.vault.getById(id)).tick);
    renderTick = older + (newer - older) * snapshot.percentage;
  }
}

if (bug === "fixed-step") setInterval(update, 20);
everyFrame(144, (now) => {
  frameAt = now;
  if (bug !== "fixed-step") update();
  frameAt = undefined;
  lag.draws(sprites, { now, render_tick: renderTick }); // for Laglab
});
