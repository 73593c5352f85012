import { defineConfig } from "cypress";
import { createKit, startPostproof } from "postproof/kit";

export default defineConfig({
  e2e: {
    supportFile: false,
    // A spec runs in the browser, so the kit stays here and is reached through tasks.
    async setupNodeEvents(on) {
      // Start your app after this line, with `stack.env` in its environment.
      const stack = await startPostproof();
      let kit;
      on("task", {
        async "postproof:new"() {
          await kit?.dispose();
          kit = createKit({ env: stack.env });
          return { email: kit.email, userId: kit.userId, url: kit.url };
        },
        // Cypress takes a task that gives `undefined` for a failure.
        postproof: async ([helper, ...args]) => (await kit[helper](...args)) ?? null,
      });
      on("after:run", stack.stop);
    },
  },
});
