/** Why a single sign-on let nobody in. The code travels in the sign-in page's URL, as `sso_error`. */
export const SSO_FAILURES = {
  no_address: "Your provider sent no email address for you. Ask whoever runs it to release the email claim.",
  address_unverified:
    "Your provider did not say that your address is verified. Microsoft Entra ID says so only with the optional claim xms_edov.",
  not_on_staff: "The address that your provider sent is not on the staff. Ask an admin to add it.",
  linked_to_another:
    "Your account at the provider is linked to another member of staff. Ask an admin to reset that person's sign-in.",
  denied: "You cancelled the sign-in, or your provider does not allow you to use this app.",
  expired: "This sign-in has expired, was used already, or began in another browser. Try again.",
  provider_fault: "Your provider does not answer, or reported an error. Try again, or use your password.",
  code_refused:
    "Your provider did not complete the sign-in. If that happens again, the operator should check the client ID and secret.",
  bad_answer:
    "Your provider's answer could not be read or verified. If that happens again, tell the operator.",
  rate_limited: "Too many single sign-ons have failed from your network. Try later, or use your password.",
  unavailable: "Postproof could not finish the sign-in just now. Try again in a moment.",
};
export type SsoFailure = keyof typeof SSO_FAILURES;
