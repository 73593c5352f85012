import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { expect } from "vitest";

const operationsOf = (document) =>
  Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      path,
      method: method.toUpperCase(),
      ...operation,
    })),
  );

/** The document leaves answers open for later fields. Here a field that it does not name is a fault. */
const closed = (_name, value) => (value?.properties ? { additionalProperties: false, ...value } : value);

/** The served document, and a `fetch` that fails the test where a real answer departs from it. */
export async function holdToOpenApi(url) {
  const document = await (await fetch(`${url}/openapi.json`)).json();
  const ajv = addFormats(new Ajv2020({ strict: false, allErrors: true }));
  const components = JSON.parse(JSON.stringify(document.components), closed);
  const operations = operationsOf(document);
  const answered = new Set();

  function expectValid(schema, value) {
    const validate = ajv.compile({ ...schema, components });
    expect(validate(value) ? [] : validate.errors, JSON.stringify(value)).toEqual([]);
  }

  async function checkedFetch(input, init = undefined) {
    const request = new Request(input, init);
    const { pathname } = new URL(request.url);
    const operation = operations.find(
      ({ path, method }) =>
        method === request.method && new RegExp(`^${path.replace(/{\w+}/g, "[^/]+")}$`).test(pathname),
    );
    const response = await fetch(request.clone());
    const documented = operation?.responses[response.status];
    expect(documented, `${request.method} ${pathname} ${response.status}`).toBeDefined();

    const body = await response.clone().json();
    expectValid(documented.content[response.headers.get("content-type")].schema, body);
    for (const [name, { required }] of Object.entries(documented.headers)) {
      if (required) expect(response.headers.has(name), name).toBe(true);
    }
    if (!response.ok) expect(documented.description).toContain(`\`${body.code}\``);
    else if (operation.requestBody) {
      expectValid(operation.requestBody.content["application/json"].schema, await request.json());
    }
    answered.add(`${operation.operationId} ${response.status}`);
    return response;
  }

  return { document, operations, answered, expectValid, fetch: checkedFetch };
}
