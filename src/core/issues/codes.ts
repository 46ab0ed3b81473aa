import { error, info, refusal, warning } from "./code-entry.js";

/** Every code that an issue can have. A released code keeps its meaning. */
export const CODES = {
  // A request that cannot be served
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
  LIMIT_EXCEEDED: refusal(422, "The request is past a limit on nesting, counts, reply size, time or memory."),
  HEADERS_TOO_LARGE: refusal(431, "The request's address and headers are over 64 KiB."),
  INTERNAL_ERROR: refusal(500, "The service failed on this request. That is a fault of ours; please report it."),
  BUSY: refusal(503, "The service is at capacity or shutting down. Try again after `Retry-After`."),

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

  // Reading an exported file
  MISSING_FILE: refusal(422, "A glTF names a buffer that was not sent with it."),
  NOT_PLAYED: error(
    "A file has something that could move the character and that is not played, such as a geometry cache.",
  ),
  MOTION_SAMPLED: info(
    "A clip cannot hold an FBX's curves exactly, so they were sampled. A warning if not closely enough.",
  ),
  NAME_CHANGED: warning("A name was changed, because it must be unique, or because the file format cannot hold it."),
  WEIGHT_SUM: warning("A file's weights do not sum to 1. They were normalised, which not every engine does."),
  MISSING_POSE: warning("An SMD's first frame has no pose for a node, so the identity was used."),
  ENCODING_GUESSED: warning("An SMD file is not UTF-8, and was read as Windows-1252."),

  // Exporting and editing a rig
  NO_PAIRED_BONE: refusal(422, "None of a part's bones pairs with a bone of the rig."),
  BOUND_EXCEEDED: error(
    "The file that was written is further from the rig than `max_error`, or without that option, than the tolerance.",
  ),
  TIME_SHIFTED: warning("A clip would start before time 0, which the file cannot hold, so it was moved."),
  REST_DIFFERS: warning("A part's bones rest elsewhere than the rig's, so merging moved its vertices."),
  SKELETON_CHANGED: info(
    "`flatten` or `segments` added joints, or gave bones other parents, to keep the rig's motion.",
  ),
  CORRECTIVES_ADDED: info("A mesh got corrective morph targets. They hold for the file's clips, and blends of those."),
  MATERIALS_DROPPED: warning("The export lacks the source's material settings, textures, further UV maps or colours."),
  BONES_REMOVED: info("The bones that `simplify` removed."),
  ERROR_MEASURED: info("How far the result of an export or an edit is from the rig, found by playing both."),

  // Repairing a glTF
  CANNOT_REPAIR: refusal(422, "No edit of skin or motion mends the export, or something in it could not be kept."),
  MORPH_WEIGHTS_KEYED: warning(
    "To key the correctives, clips now also key a mesh's own morph targets. Set those after a clip has played.",
  ),
  FILES_OUTSIDE: warning("The repaired file names images or buffers by the same relative paths as the original."),

  // Pairing an export with its rig
  MESH_MISSING: error("A mesh is not in the export. A warning if Blender does not show it."),
  VERTICES_MISSING: error("Faces of a mesh are not in the export. A warning if only loose vertices are missing."),
  BONE_MISSING: error("A bone is not in the export. A warning if no vertex is weighted to it."),
  SHAPE_KEY_MISSING: error("A shape key has no morph target in the export."),
  ACTION_MISSING: error("An action that moves the rig has no clip in any of the files."),
  UNPAIRED_VERTICES: error("The export has vertices or faces where the rig has none, in the bind pose."),
  UNPAIRED_CLIP: error(
    "A clip moves the rig and is of none of its actions, so it was not checked. A warning for another object's action in an FBX.",
  ),
  UNPAIRED_FILE: error("One of several exported files has no mesh of the rig, and no clip that moves it."),
  UNPAIRED_MESH: warning("A mesh of the export is not in the rig, so it was not checked."),
  UNPAIRED_JOINT: warning("The export's skin uses a joint that is not a bone of the rig."),
  NAMES_DIFFER: warning("Bones, meshes, shape keys or actions paired by their content, as the export renames them."),
  NOT_CHECKED: error("The rig document lacks what a check needs. A warning if nothing shows that it matters."),
  EXPECTED_MISMATCH: error("The rig differs from its own `expected` poses, so an export cannot be judged by it."),

  // What an export has wrong
  NOT_IN_SCENE: error("A mesh or joint is hidden, or outside the scene that a viewer opens."),
  FACES_REVERSED: error("Faces are inside out."),
  NORMAL_MISMATCH: error(
    "Shading normals are plainly wrong. A warning if they are absent, or only flat in place of smooth or the reverse.",
  ),
  SHAPE_KEY_MISMATCH: error("A shape key differs from its morph target at full value."),
  MODIFIER_MISMATCH: error("A mesh differs from the one that Blender shows after its modifiers."),
  WEIGHT_MISMATCH: error("Vertices follow other bones than in the rig, and there is no clip to show it."),
  CLIP_SPLIT: error("An action's motion is spread over several clips, of which a game plays one at a time."),
  CLIP_SHORTER: error("A clip lacks frames in which its action still moves. A warning if another clip has them."),
  CLIP_LONGER: info(
    "A clip goes on after its action has ended. An error if it moves then, or before the action starts.",
  ),
  CLIP_SHIFTED: info("A clip holds its action at another time, as when it starts at 0."),
  BETWEEN_FRAMES: error("A clip strays between two frames. A warning where held keys became slides."),
  STORAGE_PRECISION: info("How much was added to the tolerance for the file's quantisation, or for float32."),
  ROUNDING_DECIDES: info("Rounding decides a bone's rotation in Blender on some frames, so the export's was accepted."),

  // Comparing
  POSE_MISMATCH: error(
    "A bone differs, and the one named is where that starts. A warning if no exported vertex shows it.",
  ),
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
  HITBOXES_MEASURED: info("How far the skin strays outside the hitboxes of a QC, over all its sequences."),
  NO_HITBOXES: warning("No bone moves a vertex, so there is no skin to fit hitboxes to."),

  // What a target would lose
  TOO_MANY_BONES: error("The rig or its export has more bones than `target` or `max_bones` allows."),
  TOO_MANY_INFLUENCES: error(
    "Vertices have more weights than `target` or `max_influences` allows. A warning for glTF, where four is a custom.",
  ),
  WEIGHTS_DROPPED: warning(
    "The target drops light weights. An error if that is predicted to move a vertex; an SMD is compared without them.",
  ),
  LINKS_IGNORED: warning("GoldSrc binds an SMD's corners to their first bone, and their links say otherwise."),
  BONE_NAMES_CLASH: error(
    "The target's compiler takes two bones for one, as Source's does if only their case differs.",
  ),
  TRIANGLES_SKIPPED: error("The target's compiler skips the triangles of a material, because of its name."),
  COMPILER_REJECTS: error("The target's compiler cannot use an SMD as it is, as when a frame is left out."),
  SCALE_NOT_REPRESENTABLE: error("A bone is scaled, and the target has no bone scale."),
  SHEAR_NOT_REPRESENTABLE: error("A bone is sheared relative to its parent, which the target cannot store."),
  PRESERVE_VOLUME_NOT_REPRESENTABLE: error(
    "A mesh has Preserve Volume, and the target skins linearly. A warning if no vertex would move.",
  ),
  BBONES_NOT_REPRESENTABLE: error(
    "Deforming bones are B-Bones, and the target's are straight. A warning if no vertex would move.",
  ),
  ENGINE_UNSUPPORTED: error("The target refuses the file, or ignores an extension that its motion needs."),
  ENGINE_DROPS: error("The target's importer leaves out or replaces a part. A warning if it only renames it."),
  ENGINE_RESAMPLES: error(
    "The target's importer makes new keys, which moves a vertex. A warning if that is an estimate.",
  ),
  FRAMES_SKIPPED: warning(
    "The actions have more frames than the limits allow, so only some were checked against the target.",
  ),
};

export type Code = keyof typeof CODES;
