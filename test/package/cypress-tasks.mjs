// Runs the Node.js half of the Cypress recipe as Cypress would, with JSON between the spec and each task.
import assert from "node:assert/strict";
import config from "./cypress.config.js";

const events = {};
await config.e2e.setupNodeEvents((name, handler) => Object.assign(events, { [name]: handler }));
const task = async (name, argument) => JSON.parse(JSON.stringify(await events.task[name](argument)));
try {
  const { email } = await task("postproof:new");
  assert.equal(await task("postproof", ["setFault", { kind: "defer", times: 1 }]), null);
  await task("postproof", ["request"]);
  const { to, link } = await task("postproof", ["waitForMail"]);
  assert.deepEqual(to, [email]);
  assert.match(await (await fetch(link)).text(), /Confirm email address/);
  assert.notEqual((await task("postproof:new")).email, email);
  console.log("The Cypress recipe's tasks work. Cypress itself was not run.");
} finally {
  await events["after:run"]();
}
