import { expect, test } from "postproof/testing";

test("a new user proves their address", async ({ page, postproof }) => {
  await page.goto("/");
  await page.getByLabel("Email").fill(postproof.email);
  await page.getByRole("button", { name: "Sign up" }).click();
  await page.goto((await postproof.waitForMail()).link);
  await page.getByRole("button", { name: "Confirm" }).click();
  await expect(page.getByText(`${postproof.email} is verified`)).toBeVisible();
});
