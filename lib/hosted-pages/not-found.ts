import { notFoundPage } from "./views/trouble.ts";
import { show, type Visit } from "./visit.ts";

export const showNotFound = async (visit: Visit) => show(visit, notFoundPage);
