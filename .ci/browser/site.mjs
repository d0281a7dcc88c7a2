// The site on loopback, and a person at it in Chromium, or in Firefox if FIREFOX names it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium, firefox } from "playwright-core";

export const project = fileURLToPath(new URL("../..", import.meta.url));
export const built = join(project, "target/web");
/** The desktop program runs here, and these files are also hosted beside the page. */
export const work = mkdtempSync(join(tmpdir(), "laglab-"));
const PATIENCE_MS = 60_000;
const SUB_PATH = "/courses/net%20games/";

export function laglab(...words) {
  return execFileSync(process.env.LAGLAB, words, { cwd: work, encoding: "utf8", stdio: "pipe" });
}

export function write(name, text) {
  const path = join(work, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

// As plain a server as there can be: a sub-path, and no type for WebAssembly.
const server = createServer((request, response) => {
  const path = new URL(request.url, "http://site").pathname;
  const name = decodeURIComponent(path.slice(SUB_PATH.length)) || "index.html";
  const type = { html: "text/html", js: "text/javascript", svg: "image/svg+xml" }[name.split(".").at(-1)];
  for (const folder of path.startsWith(SUB_PATH) ? [built, work] : []) {
    try {
      const bytes = readFileSync(join(folder, name));
      return response.writeHead(200, type && { "Content-Type": type }).end(bytes);
    } catch {}
  }
  response.writeHead(404).end();
});
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
export const site = `http://127.0.0.1:${server.address().port}${SUB_PATH}`;

const arrivals = mkdtempSync(join(work, "arrivals-"));
const isFirefox = Boolean(process.env.FIREFOX);
const launch = (...flags) => isFirefox
  // It has WebGL only on a display.
  ? firefox.launch({
    channel: "moz-firefox",
    executablePath: process.env.FIREFOX,
    headless: false,
    downloadsPath: arrivals,
    firefoxUserPrefs: { "dom.events.testing.asyncClipboard": true, "webgl.force-enabled": true },
  })
  : chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic", ...flags],
  });
const browser = await launch();

after(async () => {
  await browser.close();
  server.close();
  rmSync(work, { recursive: true });
});

/** Waits until `attempt` gives something, and returns that. */
export async function until(what, attempt) {
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(150)) {
    const found = await attempt();
    if (found) return found;
  }
  assert.fail(`gave up waiting for ${typeof what === "function" ? await what() : what}`);
}

/** Firefox tells no test of a page's own download, so its folder is watched. */
async function takeArrival(folder) {
  const isWhole = (name) => !name.endsWith(".part") && statSync(join(arrivals, name)).size > 0;
  const name = await until("a download", () => readdirSync(arrivals).find(isWhole));
  write(`${folder}/${name}`, readFileSync(join(arrivals, name)));
  rmSync(join(arrivals, name));
  return `${folder}/${name}`;
}

export class User {
  /** A new browser profile, which lasts for one test. Any error in its console fails the test. */
  static async of(test, { expected, ...options } = {}) {
    // A density that is only emulated does not reach a canvas, so it gets a browser of its own.
    const own = options.deviceScaleFactor && await launch(`--force-device-scale-factor=${options.deviceScaleFactor}`);
    const context = await (own || browser).newContext({
      viewport: { width: 1040, height: 620 },
      permissions: isFirefox ? [] : ["clipboard-read", "clipboard-write"],
      ...options,
    });
    const errors = [];
    context.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    context.on("weberror", (thrown) => errors.push(String(thrown.error())));
    context.on("request", (request) => {
      if (!request.url().replace("blob:", "").startsWith(new URL(site).origin)) errors.push(`fetched ${request.url()}`);
    });
    const user = new User(await context.newPage());
    test.after(async () => {
      await (own || context).close();
      assert.deepEqual(errors.filter((error) => !expected?.test(error)), []);
    });
    return user;
  }

  constructor(page) {
    this.page = page;
    this.frame = page.mainFrame();
    page.setDefaultTimeout(PATIENCE_MS);
  }

  async visit(link) {
    await this.page.goto(new URL(link, site).href);
    return this.loaded();
  }

  async loaded() {
    const cover = this.frame.locator("#cover");
    const isLoading = async () => await cover.isVisible() && await cover.locator("progress").isVisible();
    await until("the page to load", async () => await this.frame.locator("canvas").count() && !(await isLoading()));
    assert.ok(await cover.isHidden(), await cover.textContent());
    return this;
  }

  widgets() {
    return this.frame.evaluate(() => window.laglab?.widgets() ?? []);
  }

  /** The topmost widget with this text, once it is there and has stopped moving. */
  async sees(text, role) {
    const matches = (it) => (text.test?.(it.text) ?? it.text === text) && it.enabled && (!role || it.role === role);
    const all = async () => (await this.widgets()).map((it) => it.text).filter(Boolean).join(" | ");
    let before;
    return until(async () => `${text} among: ${await all()}`, async () => {
      await this.frames(2);
      const found = (await this.widgets()).findLast(matches);
      const isStill = found && found.x === before?.x && found.y === before?.y;
      before = found;
      return isStill && found;
    });
  }

  async frames(count) {
    for (; count > 0; count--) await this.frame.evaluate(() => new Promise(requestAnimationFrame));
  }

  async #place(text, role, across = 0.5) {
    const { x, y, width, height } = await this.sees(text, role);
    const canvas = await this.frame.locator("canvas").boundingBox();
    return [canvas.x + x + width * across, canvas.y + y + height / 2];
  }

  async click(text, role, across) {
    await this.page.mouse.move(...await this.#place(text, role, across));
    await this.frames(2);
    await this.page.mouse.down();
    await this.page.mouse.up();
  }

  /** Swipes the control into sight first, as a person would, if it is below the screen. */
  async tap(text, role, across) {
    const { height } = this.page.viewportSize();
    for (let tries = 0; tries < 12; tries++) {
      const [x, y] = await this.#place(text, role, across);
      const floor = await this.#floorUnder(await this.sees(text, role), height);
      if (y < floor) return this.page.touchscreen.tap(x, y);
      await this.swipe([x, floor - 40], [0, -Math.min(y - floor + 50, 130)]);
    }
    assert.fail(`${text} cannot be scrolled into sight`);
  }

  /** Where a panel's scrolling part ends: at a lesson's own row of buttons, or at the screen's foot. */
  async #floorUnder(control, height) {
    const row = (await this.widgets()).find((it) => it.text === "Start this step again");
    return row && control.y !== row.y ? row.y - 8 : height - 20;
  }

  /** Puts fingers at these places. One that is no longer listed is lifted. */
  async fingers(...places) {
    this.touches ??= { session: await this.page.context().newCDPSession(this.page), count: 0 };
    const type = places.length === 0 ? "touchEnd" : places.length > this.touches.count ? "touchStart" : "touchMove";
    this.touches.count = places.length;
    await this.touches.session.send("Input.dispatchTouchEvent", { type, touchPoints: places.map(([x, y], id) => ({ x, y, id })) });
    await this.frames(1);
  }

  /** The finger comes to rest before it lifts, so that nothing coasts on. */
  async swipe([x, y], [right, down]) {
    for (const share of [0, 0.25, 0.5, 0.75, 1]) await this.fingers([x + right * share, y + down * share]);
    await sleep(150);
    await this.fingers();
  }

  /** The middle of a widget, in the page. */
  middleOf(text, role) {
    return this.#place(text, role);
  }

  /** Firefox lets a test insert text only key by key. */
  type(text) {
    return isFirefox ? this.page.keyboard.type(text) : this.page.keyboard.insertText(text);
  }

  async press(key) {
    await this.page.keyboard.press(key);
    await this.frames(2);
  }

  /** The cursor's time as the window shows it, in seconds. */
  async seconds() {
    const [minutes, seconds] = (await this.sees(/^\d+:\d\d\.\d+$/)).text.split(":");
    return minutes * 60 + Number(seconds);
  }

  /** Presses the dialog's button, and gives the name that the download has in the work folder. */
  async download(folder = "downloads", press = "click") {
    if (isFirefox) {
      await this[press]("Download");
      return takeArrival(folder);
    }
    const [download] = await Promise.all([this.page.waitForEvent("download"), this[press]("Download")]);
    const name = `${folder}/${download.suggestedFilename()}`;
    await download.saveAs(join(work, name));
    return name;
  }

  async pick(...names) {
    await this.click("Open");
    await this.choose(/^Choose (a file|files)/, ...names);
  }

  async choose(button, ...names) {
    const [picker] = await Promise.all([this.page.waitForEvent("filechooser"), this.click(button)]);
    await picker.setFiles(names.map((name) => join(work, name)));
  }

  async drop(...names) {
    if (isFirefox) return this.#dropByScript(names);
    const session = await this.page.context().newCDPSession(this.page);
    const data = { items: [], files: names.map((name) => join(work, name)), dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"]) {
      await session.send("Input.dispatchDragEvent", { type, x: 200, y: 200, data });
    }
  }

  /** Firefox lets no test drag a real file. */
  #dropByScript(names) {
    const files = names.map((name) => [basename(name), readFileSync(join(work, name), "base64")]);
    return this.frame.locator("canvas").evaluate((canvas, files) => {
      const dataTransfer = new DataTransfer();
      for (const [name, text] of files) dataTransfer.items.add(new File([Uint8Array.fromBase64(text)], name));
      for (const type of ["dragenter", "dragover", "drop"]) {
        canvas.dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true }));
      }
    }, files);
  }

  isTitled(name) {
    return until(`the title ${name}`, async () => (await this.page.title()).startsWith(name));
  }

  /** Keeps a picture, if PICTURES names a folder for them. */
  async picture(name) {
    if (process.env.PICTURES) await this.page.screenshot({ path: join(process.env.PICTURES, `${name}.png`) });
  }
}
