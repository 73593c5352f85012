import type { Purpose } from "../contract/states.ts";
import { v } from "../db/aliases.ts";
import type { Field } from "../db/fields.ts";

/** An SQL condition: a request began the verification `v`, which is therefore no notice. */
export const WAS_ASKED_FOR = "v.purpose <> 'notice'";

/** The purpose of such a verification. */
export const askedPurpose = v.purpose as Field<Purpose>;

type Aim = { purpose: Purpose; addressKey: string };

/**
 * Whether one of a user's verifications gives way to the other. `signup` and `change` both decide the user's address.
 * A `reverify` decides nothing, and stands apart from them.
 */
export const areRivals = (one: Aim, other: Aim) =>
  (one.purpose === "reverify") === (other.purpose === "reverify");

/** A proof ends its rivals, and a `reverify` of the address that it has just replaced. */
export const isEndedByProof = (other: Aim, proven: Aim) =>
  areRivals(other, proven) || (other.purpose === "reverify" && other.addressKey !== proven.addressKey);

/** Whether the person gave the address, and so may see and correct it. A `reverify` goes to the one on record. */
export const isAddressTyped = ({ purpose }: Pick<Aim, "purpose">) => purpose !== "reverify";
