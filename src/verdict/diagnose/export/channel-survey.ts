// One pass over an action, which sums up how each channel moves in the source and in the export.
import type { Motion } from "../../../core/model/motion.js";
import { spread } from "../../pairing/spread.js";
import { cached } from "../cached.js";
import { type Channel, type ChannelValues, channelDistance, channelsOf } from "./channels.js";
import type { ExportedFile } from "./exported-file.js";

/** Distances are in world units. */
interface ChannelSummary {
  readonly channel: Channel;
  /** The largest distance between the wanted and the stored value. */
  error: number;
  /** How far each of its numbers gets from its first value. A rotation has one entry, for the whole. */
  readonly wantedTravel: number[];
  readonly storedTravel: number[];
}

interface ChannelSurvey {
  /** The channels that are wrong, the worst first. */
  readonly wrong: readonly ChannelSummary[];
  /** The values at a few frames, from the first to the last. They are large, and kept only if a channel is wrong. */
  readonly samples: readonly ChannelValues[];
}

const MOST_FRAMES = 120;
const MOST_SAMPLES = 7;
/** A joint moves vertices much farther away than its `reach`, so errors well under the tolerance count too. */
const LEAST_ERROR = 1 / 20;

function addTravel(travel: number[], channel: Channel, values: Float64Array, first: Float64Array): void {
  const { kind, start, reach } = channel;
  for (let i = 0; i < travel.length; i++) {
    const distance =
      kind === "rotation"
        ? channelDistance(channel, values, first)
        : reach * Math.abs(values[start + i] - first[start + i]);
    travel[i] = Math.max(travel[i], distance);
  }
}

function survey(file: ExportedFile, motion: Motion): ChannelSurvey {
  const channels = channelsOf(file);
  const frames = spread(file.clipOf(motion)?.frames ?? [], MOST_FRAMES);
  const kept = new Set([frames[0], ...spread(frames, MOST_SAMPLES)]);
  const summaries = channels.all.map((channel): ChannelSummary => {
    const still = (): number[] => Array(channel.kind === "rotation" ? 1 : channel.size).fill(0);
    return { channel, error: 0, wantedTravel: still(), storedTravel: still() };
  });
  const samples: ChannelValues[] = [];
  for (const frame of frames) {
    const { wanted, stored } = channels.at({ motion, frame });
    if (kept.has(frame)) samples.push({ wanted: wanted.slice(), stored: stored.slice() });
    for (const summary of summaries) {
      const { channel } = summary;
      summary.error = Math.max(summary.error, channelDistance(channel, wanted, stored));
      addTravel(summary.wantedTravel, channel, wanted, samples[0].wanted);
      addTravel(summary.storedTravel, channel, stored, samples[0].stored);
    }
  }
  const wrong = summaries.filter(({ error }) => error > LEAST_ERROR * file.tolerance).sort((a, b) => b.error - a.error);
  return { wrong, samples: wrong.length > 0 ? samples : [] };
}

export const surveysOf = cached((file: ExportedFile) => cached((motion: Motion) => survey(file, motion)));
