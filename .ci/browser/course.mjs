import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { User, laglab, project, site, until, write } from "./site.mjs";

test("a lesson's link is solved by clicks, and a reload keeps the progress", async (t) => {
  const user = await (await User.of(t)).visit("#lesson=latency&step=1");
  await user.click("Delay slider", undefined, 0.88);
  await user.sees(/^Confirmed/);
  await user.picture("lesson");
  await user.click("Next");
  await until("the address to follow", () => user.page.url() === `${site}#lesson=latency&step=2`);
  await user.page.reload();
  await user.loaded();
  await user.sees(/^2 of /);
  await user.click("Pause");
  await user.click("Learn");
  await user.click("Hand in…");
  await user.picture("progress");
  await user.sees(/link\.delay_ms|Delay: \d+/);
});

test("hosted homework keeps its script over a reload, and its hand-in is marked", async (t) => {
  write("week 3/set.ron", readFileSync(join(project, "assets/lessons/22-write-smoother.ron"), "utf8")
    .replace("Write a smoother", "Week 3 第三周 Неделя"));
  const user = await (await User.of(t)).visit("#file=week%203/set.ron");
  await user.click("Script text", "MultilineTextInput");
  await user.press("Control+a");
  await user.type("fn smooth(offset, dt) { offset * exp(-dt / 0.1) }");
  await user.sees(/^Confirmed/);
  await user.page.reload();
  await user.loaded();
  await user.click("Pause");
  await user.sees("Script text");
  assert.ok((await user.widgets()).some(({ value }) => value?.includes("exp(-dt / 0.1)")));
  await user.picture("homework");

  await user.click(/^Step 3:/);
  await user.click(/pow\(0\.85/);
  await user.click("Learn");
  await user.click("Hand in…");
  await user.click("Your name", "TextInput");
  await user.frames(2);
  await user.page.keyboard.type("s1234");
  await user.click("Save the hand-in");
  await user.download("hand-ins");
  const { students, unreadable } = JSON.parse(laglab("mark", "week 3/set.ron", "hand-ins", "--json"));
  assert.deepEqual(unreadable, []);
  assert.equal(students[0].student, "s1234");
  assert.deepEqual(students[0].steps.map((step) => step.passed), [true, false, true, false]);
});
