export const SEVERITIES = ["error", "warning", "info"] as const;
export type Severity = (typeof SEVERITIES)[number];

export interface CodeEntry {
  /** The usual severity. The summary says when it differs. */
  severity: Severity;
  /** The HTTP status, for a code that refuses a request. */
  status?: number;
  summary: string;
}

const refusal = (status: number, summary: string): CodeEntry => ({ severity: "error", status, summary });
const error = (summary: string): CodeEntry => ({ severity: "error", summary });
const warning = (summary: string): CodeEntry => ({ severity: "warning", summary });
const info = (summary: string): CodeEntry => ({ severity: "info", summary });

/** Every code that an issue can have. A released code keeps its meaning. */
export const CODES = {
  // The request
  MALFORMED_BODY: refusal(400, "The body, or a file in it, cannot be parsed."),
  MALFORMED_REQUEST: refusal(400, "The request is not valid HTTP, or its address or headers cannot be read."),
  UNAUTHORIZED: refusal(401, "The service has a token, and the request did not give it."),
  NOT_FOUND: refusal(404, "There is no such route."),
  METHOD_NOT_ALLOWED: refusal(405, "The route does not take this method. `Allow` names those that it takes."),
  NOT_ACCEPTABLE: refusal(406, "`Accept` names no media type that the route can reply with."),
  REQUEST_TIMEOUT: refusal(408, "The request arrived too slowly."),
  BODY_TOO_LARGE: refusal(413, "The body is over the size limit, as sent or after inflating."),
  UNSUPPORTED_ENCODING: refusal(415, "`Content-Encoding` is not gzip, or `Content-Type` is not a media type."),
  INVALID_PARTS: refusal(422, "A part of the request is missing, unknown, repeated or of the wrong shape."),
  INVALID_OPTION: refusal(422, "An option is unknown, or its value cannot be used."),
  LIMIT_EXCEEDED: refusal(422, "The request is past a limit on nesting, counts, reply size or time."),
  HEADERS_TOO_LARGE: refusal(431, "The request's address and headers are over 64 KiB."),
  INTERNAL_ERROR: refusal(500, "The service failed on this request. That is a fault of ours; please report it."),
  BUSY: refusal(503, "The service is at capacity or shutting down. Try again after `Retry-After`."),

  // The document's shape
  UNSUPPORTED_FORMAT: refusal(422, "The document's `format`, or a file's version or extension, is not read."),
  INVALID_FIELD: refusal(422, "A field is missing, or has the wrong type, length or value."),
  DUPLICATE_KEY: refusal(422, "One object has the same key twice, perhaps in two spellings."),
  NON_FINITE: refusal(422, "A number is NaN, infinite or beyond float32, in the input or in the result."),
  AMBIGUOUS_MATRIX_ORDER: refusal(422, "Nothing tells rows from columns. Set `conventions.matrix_order`."),
  UNKNOWN_FIELD: warning("A key that the format does not have was ignored."),
  FIELD_IGNORED: warning("A field had no effect, because another one overrides it."),
  BONES_REORDERED: warning("Bones are keyed by name, and some names are whole numbers, which loses their order."),
  MATRIX_ORDER_GUESSED: info("The matrices were read as column-major, judging by where the translations sit."),

  // Its references
  DUPLICATE_ID: refusal(422, "Two bones have the same `id`."),
  DUPLICATE_NAME: refusal(422, "Two objects, two actions or clips, or two shape keys of a mesh have the same name."),
  AMBIGUOUS_NAME: refusal(422, "A name that several bones share was used to refer to one."),
  UNKNOWN_PARENT: refusal(422, "A bone's or object's parent is not in the document."),
  SELF_PARENT: refusal(422, "A bone or object is its own parent."),
  PARENT_CYCLE: refusal(422, "Following the parents leads back to the start."),
  DEPENDENCY_CYCLE: warning(
    "Bones wait for each other through constraints. They are also reported as `UNSUPPORTED_FEATURE`, which sets `ok`.",
  ),
  UNKNOWN_ACTION: refusal(422, "There is no action or clip of that name, or several and none was chosen."),
  UNKNOWN_REFERENCE: error(
    "A name matches nothing in the document. A warning where Blender ignores it too, as in a curve for a missing bone.",
  ),

  // Its numbers
  SINGULAR_REST: refusal(422, "A rest matrix has no inverse."),
  NON_UNIT_QUATERNION: refusal(422, "A rest's quaternion does not have length 1."),
  MISSING_LENGTH: warning("A bone's `length` is needed and was not given, so 0 was used."),
  MISSING_NORMALS: warning("`normals` were asked for, and a mesh has none to skin."),
  VERSION_ASSUMED: info("No `blender_version` was given, and older versions would pose this rig differently."),
  UNSUPPORTED_FEATURE: error(
    "The rig uses something that is not modelled. A warning if the bones are pinned, or `expected` poses stand in.",
  ),
  DATA_DROPPED: warning("Something could not be carried into the document or the file."),

  // Motion
  KEYS_UNSORTED: warning("A curve's keys are not in time order. They were sorted, as Blender sorts them."),
  KEYS_REPEATED: warning("A curve has two keys at one time."),
  CURVE_IGNORED: warning("A curve has no effect: it has no keys, repeats another, or keys a custom property."),

  // Importing
  MISSING_FILE: refusal(422, "A glTF names a buffer that was not sent with it."),
  NAME_CHANGED: warning("A name was changed, because it must be unique, or because the file format cannot hold it."),
  WEIGHT_SUM: warning("A file's weights do not sum to 1. They were normalised, which not every engine does."),
  MISSING_POSE: warning("An SMD's first frame has no pose for a node, so the identity was used."),
  ENCODING_GUESSED: warning("An SMD file is not UTF-8, and was read as Windows-1252."),

  // Exporting and editing
  NO_PAIRED_BONE: refusal(422, "None of a part's bones pairs with a bone of the rig."),
  BOUND_EXCEEDED: error(
    "The export is further from the rig than `max_error`, even with every key. `DATA_DROPPED` says why.",
  ),
  TIME_SHIFTED: warning("A clip would start before time 0, which the file cannot hold, so it was moved."),
  REST_DIFFERS: warning("A part's bones rest elsewhere than the rig's, so merging moved its vertices."),
  BONES_REMOVED: info("The bones that `simplify` removed."),
  ERROR_MEASURED: info("How far the result of an export or an edit is from the rig, found by playing both."),

  // Pairing an export with its rig
  MESH_MISSING: error("A mesh of the rig is not in the export."),
  BONE_MISSING: error("A bone of the rig is not in the export. A warning if no vertex is weighted to it."),
  VERTICES_MISSING: warning("Vertices of the rig are not in the export. Exporters leave out those without a face."),
  ACTION_MISSING: warning("An action of the rig has no clip in the export."),
  CLIP_LONGER: info("A clip goes on after its action has ended. Those frames were not compared."),
  UNPAIRED_VERTICES: error("Vertices of the export lie where the rig has none, in the bind pose."),
  UNPAIRED_CLIP: error("A clip of the export has no action in the rig, so it was not checked."),
  UNPAIRED_MESH: warning("A mesh of the export is not in the rig, so it was not checked."),
  EXPECTED_MISMATCH: error("The rig differs from its own `expected` poses, so an export cannot be judged by it."),
  UNPAIRED_JOINT: warning("The export's skin uses a joint that is not a bone of the rig."),

  // Comparing
  POSE_MISMATCH: error("A bone differs from its expected value. The bone named is where the difference starts."),
  OBJECT_MISMATCH: error("An object's world matrix differs from its expected value."),
  VERTEX_MISMATCH: error("Vertices, normals or bounds differ from their expected values. The worst is named."),
  NOTHING_COMPARED: warning("`verify` had nothing to compare. An error if `expected` or an export was given."),
  POSE_UNREACHABLE: error("No basis gives the pose that was asked for. The nearest was returned."),

  // Checks on the rig
  UNWEIGHTED_VERTICES: warning("No deforming bone moves some vertices. Blender leaves them in place; engines differ."),
  GROUP_WITHOUT_BONE: warning(
    "A vertex group names no bone and masks nothing. An info if its vertices have other weights.",
  ),
  CONNECTED_LOCATION_IGNORED: warning("A connected bone has a location, which Blender ignores."),
  SINGULAR_POSE: warning("A bone's pose has no volume, and so no inverse."),
  AIM_UNDEFINED: info("A bone tracks or stretches to its own head, so rounding decides its pose in Blender."),
  ROTATION_FLIP: warning("A rotation goes the long way round between two keys."),
  ROTATION_CURVE_UNUSED: info("A curve keys a rotation channel that the `rotation_mode` ignores."),

  // What a target would lose
  TOO_MANY_BONES: error("The rig has more bones than `target` or `max_bones` allows."),
  TOO_MANY_INFLUENCES: error(
    "Vertices have more weights than `target` or `max_influences` allows. A warning for glTF, where four is a custom.",
  ),
  SCALE_NOT_REPRESENTABLE: error("A bone is scaled, and the target has no bone scale."),
  SHEAR_NOT_REPRESENTABLE: error("A bone is sheared relative to its parent, which the target cannot store."),
  PRESERVE_VOLUME_NOT_REPRESENTABLE: error(
    "A mesh has Preserve Volume, and the target skins linearly. A warning if no vertex would move.",
  ),
  BBONES_NOT_REPRESENTABLE: error(
    "Deforming bones are B-Bones, and the target's are straight. A warning if no vertex would move.",
  ),
  FRAMES_SKIPPED: warning(
    "The actions have more frames than the limits allow, so only some were checked against the target.",
  ),
} as const satisfies Record<string, CodeEntry>;

export type Code = keyof typeof CODES;
