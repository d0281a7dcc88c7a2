// One process runs them all, so that they share a browser and a server.

import "./simulation.mjs";
import "./course.mjs";
import "./files.mjs";
import "./links.mjs";
import "./page.mjs";

// Only Chromium lets a test put down several fingers.
if (!process.env.FIREFOX) await import("./touch.mjs");
