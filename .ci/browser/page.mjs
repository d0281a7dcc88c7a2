import assert from "node:assert/strict";
import { test } from "node:test";
import { User, site, until } from "./site.mjs";

test("a hidden tab pauses", async (t) => {
  const user = await (await User.of(t)).visit("#scenario=turn");
  // A headless browser hides no tab, so the page is only told that it has been hidden.
  const hide = (hidden) => user.page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, hidden);
  const started = Date.now();
  const before = await user.seconds();
  await hide(true);
  await user.page.waitForTimeout(3000);
  await hide(false);
  const played = (await user.seconds()) - before;
  assert.ok(played < (Date.now() - started) / 1000 - 2.5, `it played ${played} s`);
  await until("it to play on", async () => (await user.seconds()) > before + played);
});

test("Tune runs in slices, between which the page is drawn", async (t) => {
  const user = await (await User.of(t)).visit("#scenario=jump&at=0");
  await user.click("Tune");
  // All variants of a seed finish together, and a slow machine draws few slices in a second.
  for (const [name, value] of [["Length", "4"], ["Seeds", "100"]]) {
    await user.click(name, "SpinButton");
    await user.frames(3);
    await user.press("Control+a");
    await user.type(value);
    await user.press("Enter");
  }
  await user.click("Run the search");
  await user.sees(/^[1-9]\d* of \d+ runs/);
  await user.picture("tune");
  await user.click("Stop");
});

test("a changed setting is asked about before a reload, or Back, loses it", async (t) => {
  const user = await (await User.of(t)).visit("#scenario=turn");
  await user.isTitled("turn");
  await user.visit("#scenario=jump");
  await user.isTitled("jump");
  await user.click("Delay slider", undefined, 0.6);
  await user.frames(4);
  const warned = user.page.waitForEvent("dialog");
  user.page.evaluate(() => location.reload());
  assert.equal((await warned).type(), "beforeunload");
  await (await warned).dismiss();

  await user.page.evaluate(() => history.back());
  await user.click("Cancel");
  await user.isTitled("jump");
});

test("the page shows progress, and says why it cannot run", async (t) => {
  const user = await User.of(t, { expected: /404/ });
  const status = user.page.getByRole("status");
  let answer;
  await user.page.route("**/*.wasm", (route) => (answer = route));
  await user.page.goto(site, { waitUntil: "commit" });
  await user.page.getByRole("progressbar").waitFor();
  await user.picture("loading");
  await (await until("the request", () => answer)).fulfill({ status: 404 });
  await status.getByText("could not start").waitFor();
  await user.page.unrouteAll();

  await user.page.addInitScript(() => (HTMLCanvasElement.prototype.getContext = () => null));
  await user.page.reload();
  await status.getByText("draws with WebGL").waitFor();
  await user.picture("no-webgl");
});

test("a panic gets a plain message", async (t) => {
  const user = await (await User.of(t, { expected: /panicked|unreachable/ })).visit("#at=0");
  // The program takes a clock for granted.
  await user.page.evaluate(() => (performance.now = () => NaN));
  await user.page.mouse.click(300, 300);
  await user.page.getByRole("status").getByText("stopped on an internal error").waitFor();
  assert.match(await user.page.locator("pre").textContent(), /panicked at/);
  await user.picture("panic");
});
