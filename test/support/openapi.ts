import { Ajv2020 } from "ajv/dist/2020.js";
import { decodeFirst, type TagDecoder } from "cborg";

const ARRAYS = { 64: Uint8Array, 69: Uint16Array, 70: Uint32Array, 78: Int32Array, 85: Float32Array, 86: Float64Array };
const tags = Object.fromEntries(
  Object.entries(ARRAYS).map(([tag, Type]) => {
    const read: TagDecoder = (content) => Array.from(new Type(new Uint8Array(content() as Uint8Array).buffer));
    return [tag, read];
  }),
);

/** The items of a reply: one, unless it is a stream; none, if it is not data. Typed arrays become plain ones. */
function itemsOf(type: string, bytes: Uint8Array): any[] {
  const text = () => new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  if (/[/+]json$/.test(type)) return [JSON.parse(text())];
  if (type === "application/x-ndjson") return (text().match(/.*\n|.+/g) ?? []).map((line) => JSON.parse(line));
  const items = [];
  for (let rest = bytes; type.startsWith("application/cbor") && rest.length > 0; ) {
    const [item, after] = decodeFirst(rest, { tags });
    items.push(item);
    rest = after;
  }
  return items;
}

interface CheckedReply {
  status: number;
  headers: Headers;
  type: string;
  bytes: Uint8Array<ArrayBuffer>;
  items: any[];
  body: any;
}

// The document leaves objects open for later releases. Today's replies must have no field that it does not name.
const closed = (key: string, value: any) =>
  key !== "properties" && value?.type === "object" && value.properties
    ? { additionalProperties: false, ...value }
    : value;

/** Reads replies, and throws for one that the OpenAPI document does not describe. */
export function replyChecker(document: any) {
  const ajv = new Ajv2020({ strict: false, strictNumbers: true, validateFormats: false });
  ajv.addSchema({ components: JSON.parse(JSON.stringify(document.components), closed) }, "api");
  const resolve = (item: any) => (item?.$ref ? document.components.responses[item.$ref.split("/").pop()] : item);
  const anyRefusal = document.components.responses.Refusal400;

  return async (method: string, reply: Response): Promise<CheckedReply> => {
    const { status, headers } = reply;
    const operation = document.paths[new URL(reply.url).pathname]?.[method.toLowerCase()];
    const type = headers.get("content-type")?.split(";")[0] ?? "";
    const schema = (operation ? resolve(operation.responses[status]) : anyRefusal)?.content[type]?.schema;
    const bytes = new Uint8Array(await reply.arrayBuffer());
    if (!schema) throw new Error(`${status} ${type} is not documented for ${method} ${reply.url}`);
    const items = itemsOf(type, bytes);
    const validate = schema.$ref && ajv.getSchema(`api${schema.$ref}`);
    if (schema.$ref && !validate) throw new Error(`The document has no ${schema.$ref}`);
    for (const item of validate ? items : []) {
      if (!validate(item)) throw new Error(`The reply breaks ${schema.$ref}: ${ajv.errorsText(validate.errors)}`);
    }
    return { status, headers, type, bytes, items, body: items[0] };
  };
}
