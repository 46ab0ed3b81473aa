import { encodeJson } from "../../assets/document/encode/json.js";

/**
 * A result as the JSON that the service would send. `JSON.stringify` would write its typed arrays as objects.
 *
 * @example
 * writeFileSync("pose.json", toJson(reconstruct(rig)));
 */
export function toJson(result: object): string {
  return new TextDecoder().decode(encodeJson(result));
}
