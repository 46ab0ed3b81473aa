import { error, info, refusal, warning } from "./entry.js";

/** Findings about a rig document. */
export const DOCUMENT_CODES = {
  // The document's shape
  UNSUPPORTED_FORMAT: refusal(422, "The document's `format`, or a file's version or extension, is not read."),
  INVALID_FIELD: refusal(422, "A field is missing, or has the wrong type, length or value."),
  DUPLICATE_KEY: refusal(422, "One object has the same key twice, perhaps in two spellings."),
  NON_FINITE: refusal(422, "A number is NaN, infinite or beyond float32, in the input or in the result."),
  AMBIGUOUS_MATRIX_ORDER: refusal(422, "Nothing tells rows from columns. Set `conventions.matrix_order`."),
  UNKNOWN_FIELD: warning(
    "A key that the format does not have was ignored. A near miss of a known key is an error, and a refusal.",
  ),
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
  NOT_EXTRACTED: error(
    "Something shapes or moves the character in Blender, and the document lacks it. A warning if no export is checked.",
  ),
  BLENDER_TOO_OLD: error("The file was read by an older Blender than the one that saved it."),
  DRIVER_NOT_RUN: error("A Python driver moves the rig, and the file's scripts were disabled. Use `--trust-scripts`."),

  // Motion
  KEYS_UNSORTED: warning("A curve's keys are not in time order. They were sorted, as Blender sorts them."),
  KEYS_REPEATED: warning("A curve has two keys at one time."),
  CURVE_IGNORED: warning("A curve has no effect: it has no keys, repeats another, or keys a custom property."),
};
