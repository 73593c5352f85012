import { startPostproof } from "postproof/kit";

export default async function setup() {
  const stack = await startPostproof();
  Object.assign(process.env, stack.env);
  return stack.stop;
}
