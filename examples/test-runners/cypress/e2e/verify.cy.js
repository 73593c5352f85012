/// <reference types="cypress" />

beforeEach(() => {
  cy.task("postproof:new").as("person");
});

it("a link proves the address", () => {
  // In your own test, sign up in the app with `this.person.email` instead.
  cy.task("postproof", ["request"]);
  cy.task("postproof", ["waitForMail"]).then(({ link }) => cy.visit(link));
  cy.contains("button", "Confirm email address").click();
  cy.contains("h1", "Email verified");
});
